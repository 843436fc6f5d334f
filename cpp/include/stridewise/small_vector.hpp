#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace stridewise {
namespace detail {

/// An integer type that counts something, which `bool` and `char` do not.
template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>;

/// A type that C++ would silently cut down to an integer.
template <class T>
concept Real = std::is_floating_point_v<T>;

/// A `std::vector`, `std::span`, `std::array` or the like of integers.
template <class T>
concept IntegerList = requires(const T& list) {
  list.size();
  requires Integer<std::remove_cvref_t<decltype(*list.data())>>;
} && !requires(const T& matrix) { matrix.innerStride(); };  // Eigen's may have gaps.

}  // namespace detail

/// A vector that keeps up to `N` elements inline, so that shapes of ordinary rank need no heap.
/// Its members mean what those of `std::vector` mean, but sizes and positions are `int`.
template <class T, int N = 5>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() noexcept {
    if constexpr (is_copied_whole) std::memset(inline_, 0, sizeof(inline_));
  }
  SmallVector(std::initializer_list<T> items) : SmallVector() {
    append(items.begin(), items.end());
  }
  SmallVector(int count, const T& value) : SmallVector() { resize(count, value); }
  template <class Iterator>
    requires(!std::is_arithmetic_v<Iterator>)
  SmallVector(Iterator first, Iterator last) : SmallVector() {
    append(first, last);
  }
  /// As in NumPy, one integer is a shape or a list of axes: it is the only item, and not a size.
  template <detail::Integer Item>
    requires std::is_same_v<T, std::int64_t>
  SmallVector(Item item) : SmallVector() {
    push_back(static_cast<T>(item));
  }
  /// So is any list of integers.
  template <detail::IntegerList List>
    requires std::is_same_v<T, std::int64_t>
  SmallVector(const List& list) : SmallVector() {
    const auto* const end = list.data() + list.size();
    for (const auto* item = list.data(); item != end; ++item) push_back(static_cast<T>(*item));
  }
  SmallVector(const SmallVector& other) { copy_from(other); }
  SmallVector(SmallVector&& other) noexcept { take_from(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      copy_from(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      data_ = inline_data();
      capacity_ = N;
      size_ = 0;
      take_from(other);
    }
    return *this;
  }

  int size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  T* data() noexcept { return data_; }
  const T* data() const noexcept { return data_; }
  T* begin() noexcept { return data_; }
  const T* begin() const noexcept { return data_; }
  T* end() noexcept { return data_ + size_; }
  const T* end() const noexcept { return data_ + size_; }
  T& operator[](std::ptrdiff_t position) noexcept { return data_[position]; }
  const T& operator[](std::ptrdiff_t position) const noexcept { return data_[position]; }
  T& back() noexcept { return data_[size_ - 1]; }
  const T& back() const noexcept { return data_[size_ - 1]; }

  void reserve(int capacity) {
    if (capacity > capacity_) [[unlikely]] {
      grow(capacity);
    }
  }
  /// The arguments must not refer to elements of this vector; those of `push_back` may.
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    reserve(size_ + 1);
    T* item = new (data_ + size_) T(std::forward<Arguments>(arguments)...);
    ++size_;
    return *item;
  }
  void push_back(T item) { emplace_back(std::move(item)); }
  void pop_back() noexcept { data_[--size_].~T(); }
  void clear() noexcept {
    while (size_ > 0) pop_back();
  }
  void resize(int count, const T& value = T()) {
    while (size_ > count) pop_back();
    while (size_ < count) push_back(value);
  }
  template <class Iterator>
  void append(Iterator first, Iterator last) {
    for (; first != last; ++first) emplace_back(*first);
  }
  void insert(int position, T item) {
    emplace_back(std::move(item));
    for (int i = size_ - 1; i > position; --i) std::swap(data_[i], data_[i - 1]);
  }
  void erase(int position) {
    for (int i = position + 1; i < size_; ++i) data_[i - 1] = std::move(data_[i]);
    pop_back();
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    if (a.size_ != b.size_) return false;
    for (int i = 0; i < a.size_; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

 private:
  // A copy of constant size is a few moves; one of variable size is a call.
  static constexpr bool is_copied_whole = std::is_trivially_copyable_v<T> && sizeof(T) * N <= 64;

  T* inline_data() noexcept { return reinterpret_cast<T*>(inline_); }
  bool is_inline() const noexcept { return capacity_ == N; }

  void release() noexcept {
    if constexpr (!std::is_trivially_destructible_v<T>) clear();
    if (!is_inline()) [[unlikely]] {
      ::operator delete(data_);
    }
  }
  [[gnu::noinline]] void grow(int capacity) {
    if (capacity < 2 * capacity_) capacity = 2 * capacity_;
    T* grown = static_cast<T*>(::operator new(sizeof(T) * static_cast<std::size_t>(capacity)));
    const int count = size_;
    for (int i = 0; i < count; ++i) new (grown + i) T(std::move(data_[i]));
    release();
    data_ = grown;
    size_ = count;
    capacity_ = capacity;
  }
  void copy_inline_bytes(const SmallVector& other) noexcept {
    std::memcpy(static_cast<void*>(data_), other.data_, sizeof(inline_));
    size_ = other.size_;
  }
  [[gnu::noinline]] void copy_items(const SmallVector& other) {
    append(other.begin(), other.end());
  }
  void copy_from(const SmallVector& other) {
    if constexpr (is_copied_whole) {
      if (other.size_ <= N) return copy_inline_bytes(other);
    }
    copy_items(other);
  }
  void take_from(SmallVector& other) noexcept {
    if (!other.is_inline()) [[unlikely]] {
      data_ = std::exchange(other.data_, other.inline_data());
      size_ = std::exchange(other.size_, 0);
      capacity_ = std::exchange(other.capacity_, N);
    } else if constexpr (is_copied_whole) {
      copy_inline_bytes(other);
    } else {
      for (T& item : other) new (data_ + size_++) T(std::move(item));
    }
  }

  T* data_ = inline_data();
  int size_ = 0;
  int capacity_ = N;
  alignas(T) unsigned char inline_[sizeof(T) * N];  // NOLINT(bugprone-sizeof-expression)
};

}  // namespace stridewise
