#include "machine/program.hpp"

#include <algorithm>
#include <map>

#include "machine/builtins/builtin.hpp"

namespace stridewise::machine {
namespace {

Opcode form_of(const Instruction& instruction) {
  const auto with_items = [&](Opcode first, int others) {
    const int items = instruction.operands.size() - others;
    const bool is_plain = items > 1 || !instruction.has(Instruction::has_tuple_key);
    if (items < 1 || items > 3 || !is_plain) return instruction.opcode;
    return static_cast<Opcode>(static_cast<int>(first) + items - 1);
  };
  if (instruction.opcode == Opcode::get_item) return with_items(Opcode::get_1, 1);
  if (instruction.opcode == Opcode::set_item) return with_items(Opcode::set_1, 2);
  if (instruction.opcode == Opcode::call) {
    const int count = instruction.keywords.empty() ? instruction.operands.size() - 1 : 0;
    return count == 1 ? Opcode::call_1 : count == 2 ? Opcode::call_2 : Opcode::call;
  }
  if (instruction.opcode != Opcode::binary) return instruction.opcode;
  switch (instruction.operation) {
#define STRIDEWISE_CASE(name) \
  case Operation::name: return Opcode::name;
    STRIDEWISE_ARITHMETIC(STRIDEWISE_CASE)
    STRIDEWISE_COMPARISONS(STRIDEWISE_CASE)
#undef STRIDEWISE_CASE
    default: return Opcode::binary;
  }
}

bool reads_length(const Instruction& attribute, const Instruction& item) {
  if (attribute.opcode != Opcode::attribute || attribute.name->spelling != "shape" ||
      item.form != Opcode::get_1 || !item.uses_up_object || item.operands[0] != attribute.result) {
    return false;
  }
  const Program& program = *item.program;
  const int constant = item.operands[1] - program.variable_count;
  return constant >= 0 && !program.is_temporary(item.operands[1]) &&
         program.constants[constant].tag == Tag::integer;
}

bool always_jumps(Opcode opcode) {
  return opcode == Opcode::jump || opcode == Opcode::repeat || opcode == Opcode::give_back;
}

}  // namespace

Name& intern(std::string_view spelling) {
  // Never destroyed, since programs may outlive `main`.
  static auto& names = *new std::map<std::string, Name, std::less<>>;
  if (const auto known = names.find(spelling); known != names.end()) return known->second;
  const Name name{std::string(spelling), static_cast<int>(names.size()), nullptr,
                  find_member(spelling)};
  return names.emplace(spelling, name).first->second;
}

void Program::prepare() {
  constexpr int size = sizeof(Value);
  first_temporary = variable_count + static_cast<int>(constants.size());
  straight_length = static_cast<int>(instructions.size());
  for (Instruction& instruction : instructions) {
    instruction.program = this;
    instruction.form = form_of(instruction);
    instruction.out = instruction.result * size;
    int* const offsets[] = {&instruction.a, &instruction.b, &instruction.c, &instruction.d,
                            &instruction.e};
    for (int i = 0; i < instruction.operands.size(); ++i) {
      if (i < std::ssize(offsets)) *offsets[i] = instruction.operands[i] * size;
      if (is_temporary(instruction.operands[i]) && !instruction.has(Instruction::keeps)) {
        instruction.used_up.push_back(instruction.operands[i]);
      }
    }
    instruction.has_temporaries = !instruction.used_up.empty();
    const int object = instruction.opcode == Opcode::set_item ? 1 : 0;
    instruction.uses_up_object =
        instruction.has_temporaries && is_temporary(instruction.operands[object]);
    instruction.uses_up_second = instruction.has_temporaries && instruction.operands.size() > 1 &&
                                 is_temporary(instruction.operands[1]);
    if (instruction.target)
      instruction.weight = static_cast<int>(&instruction - instruction.target) + 1;
  }
  for (std::size_t i = 1; i < instructions.size(); ++i) {
    const Instruction& branch = instructions[i];
    instructions[i - 1].branches = branch.opcode == Opcode::branch && branch.has_temporaries &&
                                   branch.operands[0] == instructions[i - 1].result;
    instructions[i - 1].reads_length = reads_length(instructions[i - 1], instructions[i]);
  }
}

bool Program::may_read(int variable, const Instruction& from) const {
  if (is_seen_by_host[variable]) return true;
  std::vector<bool> is_visited(instructions.size());
  std::vector<const Instruction*> open{&from};
  while (!open.empty()) {
    const Instruction& instruction = *open.back();
    open.pop_back();
    if (is_visited[position_of(instruction)]) continue;
    is_visited[position_of(instruction)] = true;
    if (std::ranges::count(instruction.operands, variable) > 0) return true;
    // A loop that ends leaves its variable as it was.
    if (instruction.result == variable && instruction.opcode != Opcode::next) continue;
    if (instruction.target) open.push_back(instruction.target);
    if (!always_jumps(instruction.opcode)) open.push_back(&instruction + 1);
  }
  return false;
}

}  // namespace stridewise::machine
