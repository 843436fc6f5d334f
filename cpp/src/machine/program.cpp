#include "machine/program.hpp"

#include <algorithm>
#include <map>

#include "machine/builtins/builtin.hpp"

namespace stridewise::machine {
namespace {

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
  first_temporary = variable_count + static_cast<int>(constants.size());
  straight_length = static_cast<int>(instructions.size());
  for (Instruction& instruction : instructions) {
    instruction.program = this;
    for (const int place : instruction.operands) {
      if (is_temporary(place) && !instruction.has(Instruction::keeps))
        instruction.used_up.push_back(place);
    }
    if (instruction.opcode == Opcode::append) instruction.used_up.pop_back();
    instruction.has_temporaries = !instruction.used_up.empty();
    const int object = instruction.opcode == Opcode::set_item ? 1 : 0;
    instruction.uses_up_object =
        instruction.has_temporaries && is_temporary(instruction.operands[object]);
    instruction.uses_up_second = instruction.has_temporaries && instruction.operands.size() > 1 &&
                                 is_temporary(instruction.operands[1]);
    if (instruction.target)
      instruction.weight = static_cast<int>(&instruction - instruction.target) + 1;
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
