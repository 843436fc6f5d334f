#include "machine/builtins/builtin.hpp"

#include "core/dimension.hpp"
#include "machine/values/arithmetic.hpp"
#include "stridewise/error.hpp"

namespace stridewise::machine {

const std::vector<const Builtin*>& builtins() {
  static const std::vector<const Builtin*> all = [] {
    std::vector<const Builtin*> list;
    for (const auto table :
         {python_builtins(), elementwise_builtins(), creation_builtins(), view_builtins(),
          reduction_builtins(), arranging_builtins(), searching_builtins(), statistics_builtins(),
          matrix_builtins(), rounding_builtins()}) {
      for (const Builtin& builtin : table) list.push_back(&builtin);
    }
    return list;
  }();
  return all;
}

const Builtin* find_member(std::string_view name) {
  for (const Builtin* builtin : builtins()) {
    if ((builtin->kind & (Builtin::method | Builtin::property)) && name == builtin->name)
      return builtin;
  }
  return nullptr;
}

bool Call::bind(const Value* self, Arguments arguments, std::span<const Name* const> keywords) {
  const auto& parameters = builtin.parameters;
  is_method = self != nullptr;
  if (is_method) given[count++] = self;
  bool takes_more = false;
  for (const Value* argument : arguments.first(arguments.size() - keywords.size())) {
    if (count == max_arguments || (!takes_more && !parameters[count])) return false;
    takes_more = takes_more || parameters[count][0] == '*';
    given[count++] = argument;
  }
  positional_count = count;
  for (std::size_t k = 0; k < keywords.size(); ++k) {
    int place = 0;
    while (place < max_arguments && parameters[place] && keywords[k]->spelling != parameters[place])
      ++place;
    if (place == max_arguments || !parameters[place] || given[place]) return false;
    given[place] = arguments[arguments.size() - keywords.size() + k];
    count = static_cast<int>(larger(count, place + 1));
  }
  for (int i = 0; i < builtin.required; ++i) {
    if (!given[i]) return false;
  }
  if (builtin.kind == Builtin::python) return true;
  const std::optional<Family> common = common_family({given, given + count}, function_family);
  family = common.value_or(family);
  return common.has_value();
}

Value try_call_on_numbers(Pending& pending, const Object& function, const Value& first,
                          const Value* second) {
  const Builtin& builtin = *function.builtin;
  const auto fits = [&](const Value& number) {
    return is_plain_number(number.tag) ||
           (is_scalar(number.tag) && family_of(number.tag) == function.family);
  };
  const int count = 1 + (second != nullptr);
  const bool takes_any_count = builtin.parameters[0][0] == '*';
  if (!builtin.takes_numbers || (builtin.required != count && !takes_any_count) || !fits(first) ||
      (second && !fits(*second)))
    return {};
  Call call(pending, builtin);
  call.family = function.family;
  call.count = count;
  call.given[0] = &first;
  call.given[1] = second;
  try {
    return builtin.run(call);
  } catch (const Error&) {
    return {};
  }
}

void Call::convert_sequence(int i) {
  if (builtin.kind == Builtin::python || i >= std::ssize(converted_) || !has(i) ||
      !is_sequence(*given[i])) {
    return;
  }
  converted_[i] = array_of_items(pending, *given[i], family);
  if (converted_[i]) given[i] = &converted_[i];
}

Array& Call::array(int i) {
  convert_sequence(i);
  Array* array = has(i) ? given[i]->get<Array>() : nullptr;
  if (!array) {
    is_declined_ = true;
    static Array& placeholder = *new Array(Tensor(), Family::numpy);
    return placeholder;
  }
  if (is_selection(*array)) pending.read(*array);
  return *array;
}

int64_t Call::integer(int i, int64_t otherwise) {
  if (i >= count || !given[i]) return otherwise;
  require(given[i]->is_index());
  return given[i]->is_index() ? given[i]->integer : otherwise;
}

double Call::real(int i) {
  const bool is_real = has(i) && (is_among((*this)[i].tag, real_tags) || given[i]->is_index());
  require(is_real);
  return is_real ? as_double((*this)[i]) : 0;
}

bool Call::truth(int i, bool otherwise) {
  if (i >= count || !given[i]) return otherwise;
  require(given[i]->tag == Tag::boolean);
  return given[i]->integer != 0;
}

std::optional<int64_t> Call::axis(int i) {
  return has(i) ? std::optional(integer(i)) : std::nullopt;
}

SmallVector<Value, 4> Call::items(const Value& sequence) {
  auto all = items_of(pending, sequence);
  require(all.has_value());
  return all ? std::move(*all) : SmallVector<Value, 4>();
}

Shape Call::integers(int i) {
  if (!has(i) || given[i]->is_index()) return require(has(i)), Shape{integer(i)};
  Shape all;
  for (const Value& item : items(*given[i])) {
    require(item.is_index());
    all.push_back(item.integer);
  }
  return all;
}

std::optional<Axes> Call::axes(int i) {
  if (!has(i)) return {};
  const Tuple* tuple = given[i]->get<Tuple>();
  require(tuple ? !tuple->is_list : given[i]->tag != Tag::object);
  return integers(i);
}

std::optional<DType> Call::dtype(int i) {
  if (!has(i)) return {};
  if (given[i]->tag == Tag::dtype) return static_cast<DType>(given[i]->integer);
  const Object* object = given[i]->get<Object>();
  const std::optional<DType> meant =
      object ? pending.host->dtype_of(*object, family) : std::nullopt;
  require(meant.has_value());
  return meant;
}

std::string_view Call::text(int i) {
  if (!has(i)) return {};
  const Object* object = given[i]->get<Object>();
  const std::string_view letters = object ? pending.host->text_of(*object) : "";
  return require(!letters.empty()), letters;
}

Order Call::order(int i, Order otherwise) {
  if (i >= count || !given[i]) return otherwise;
  const std::string_view letters = text(i);
  require(letters == "C" || letters == "F");
  return letters == "F" ? Order::fortran : Order::c;
}

}  // namespace stridewise::machine
