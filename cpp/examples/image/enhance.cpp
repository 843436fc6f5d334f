// Equalizes a photograph's brightness and marks its edges in red, in the program's own buffer.
//
//     enhance in.ppm out.ppm
#include <cstdint>
#include <fstream>
#include <iostream>
#include <stridewise/stridewise.hpp>
#include <vector>

namespace sw = stridewise;
using sw::DType, sw::Slice;

struct Image {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<std::uint8_t> pixels;  // Red, green and blue, row by row.
};

void enhance(Image& image) {
  const sw::Tensor rgb = sw::wrap(image.pixels, {image.height, image.width, 3});  // No copy.
  const sw::Tensor weights = sw::array({77, 150, 29}, DType::int32);
  const sw::Tensor gray = sw::sum(rgb * weights, -1) >> 8;

  // The share of the pixels that are no brighter becomes the new brightness: a lookup table.
  const sw::Tensor no_brighter = sw::cumsum(sw::bincount(sw::ravel(gray), {}, 256));
  const sw::Tensor table = sw::astype(no_brighter * 255 / gray.size(), DType::uint8);
  rgb.at(sw::ellipsis) = table(rgb);

  const Slice rest{.start = 1};
  const Slice before{.stop = -1};
  const sw::Tensor slope =
      sw::hypot(gray(rest, rest) - gray(before, rest), gray(rest, rest) - gray(rest, before));
  rgb(rest, rest).at(slope > 40) = sw::array({255, 0, 0});

  std::cout << "mean colour " << sw::mean(rgb, {0, 1}) << '\n';
}

Image read_ppm(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  Image image;
  std::string magic;
  int brightest = 0;
  file >> magic >> image.width >> image.height >> brightest;
  const auto is_sane = [](std::int64_t length) { return length > 0 && length <= 1 << 14; };
  if (magic != "P6" || brightest != 255 || !is_sane(image.width) || !is_sane(image.height)) {
    throw std::runtime_error("cannot read " + path + " as a binary 8-bit PPM without comments");
  }
  image.pixels.resize(static_cast<std::size_t>(3 * image.width * image.height));
  file.ignore().read(reinterpret_cast<char*>(image.pixels.data()), std::ssize(image.pixels));
  if (!file) throw std::runtime_error(path + " is truncated");
  return image;
}

void write_ppm(const std::string& path, const Image& image) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << image.width << ' ' << image.height << "\n255\n";
  file.write(reinterpret_cast<const char*>(image.pixels.data()), std::ssize(image.pixels));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

int main(int count, char** arguments) {
  try {
    if (count != 3) throw std::runtime_error("usage: enhance in.ppm out.ppm");
    Image image = read_ppm(arguments[1]);
    enhance(image);
    write_ppm(arguments[2], image);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
