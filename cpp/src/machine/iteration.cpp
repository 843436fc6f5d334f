#include "machine/iteration.hpp"

#include "machine/arrays/operations.hpp"

namespace stridewise::machine {
namespace {

Value item_at(Pending& pending, const Value& sequence, int64_t position) {
  if (const Tuple* tuple = sequence.get<Tuple>()) {
    return position < tuple->items.size() ? tuple->items[position] : Value();
  }
  const Array* array = sequence.get<Array>();
  if (!array || !has_scalars(array->tensor.dtype()))
    return pending.host->item_of(sequence, position);
  const Value index(Tag::integer, position);
  const Value* const key[] = {&index};
  return get_item(pending, sequence.as<Array>(), key, false);
}

}  // namespace

Value iterator_over(const Value& iterable) {
  if (iterable.tag == Tag::iterator) return iterable;
  const Array* array = iterable.get<Array>();
  const Object* object = iterable.get<Object>();
  if (!(array && has_scalars(array->tensor.dtype())) && !(object && object->is_list) &&
      iterable.tag != Tag::tuple) {
    return {};
  }
  Value result = make<Iterator>();
  result.as<Iterator>().kind = Iterator::sequence;
  result.as<Iterator>().sources.push_back(iterable);
  return result;
}

Value peek(Pending& pending, const Iterator& iterator) {
  if (iterator.kind == Iterator::range && iterator.has_more())
    return Value(Tag::integer, iterator.position);
  if (iterator.kind != Iterator::sequence) return {};
  const Array* array = iterator.sources[0].get<Array>();
  return array && array->group ? Value() : item_at(pending, iterator.sources[0], iterator.position);
}

Value advance(Pending& pending, Iterator& iterator) {
  const int64_t position = iterator.position;
  const bool has_more = iterator.has_more();
  iterator.position += iterator.step;
  if (iterator.kind == Iterator::sequence) return item_at(pending, iterator.sources[0], position);
  if (iterator.kind == Iterator::range) return has_more ? Value(Tag::integer, position) : Value();
  Value result = make<Tuple>();
  auto& items = result.as<Tuple>().items;
  if (iterator.kind == Iterator::enumerate) items.emplace_back(Tag::integer, position);
  for (const Value& source : iterator.sources) {
    if (!items.emplace_back(advance(pending, source.as<Iterator>()))) return {};
  }
  return result;
}

}  // namespace stridewise::machine
