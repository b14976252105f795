#include "support/inspection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/interpreter.hpp"

namespace loomfft::test {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;

bool is_for_chains(Op op) { return op >= Op::device_barrier && op <= Op::await; }

}  // namespace

void check_scopes(const ir::Kernel& kernel) {
  std::vector<bool> visible(kernel.code.size());
  std::vector<Id> open;
  for (Id id = 0; id < std::ssize(kernel.code); ++id) {
    for (const Id operand : kernel.code[id].operands) {
      if (operand != ir::no_value && !visible.at(operand))
        throw Fault(fmt::format("value {} is out of scope", operand));
    }
    visible[id] = true;
    if (kernel.code[id].op == Op::begin_if) open.push_back(id);
    if (kernel.code[id].op != Op::end_if) continue;
    std::fill(visible.begin() + open.back(), visible.begin() + id, false);
    open.pop_back();
  }
}

void check_abilities(const ir::Kernel& kernel, const Limits& limits) {
  const auto check_type = [&](Type type) {
    if (type >= Type::two_f32 || (is_narrow(type) && !limits.has_narrow_storage) ||
        ((type == Type::f64 || type == Type::f64x2) && !limits.has_fp64)) {
      throw Fault(fmt::format("the device has no {}", name_of(type)));
    }
  };
  for (const ir::Buffer& buffer : kernel.buffers) check_type(buffer.element);
  for (const ir::Instruction& instruction : kernel.code) {
    check_type(instruction.type);
    const Op op = instruction.op;
    if (op == Op::to_bf16 ? !limits.rounds_to_bf16
                          : (op == Op::to_fp16 || op == Op::from_fp16) && !limits.converts_fp16) {
      throw Fault("a conversion that the device does not have");
    }
    if (is_for_chains(op) && !limits.chains_groups) throw Fault("the device cannot chain work groups");
  }
}

bool chains_groups(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.code, is_for_chains, &ir::Instruction::op);
}

std::vector<int> registers_of(const ir::Kernel& kernel) {
  std::vector<int> registers(kernel.code.size(), -1);
  std::vector<int> vacant;
  int count = 0;
  const auto take = [&](Id id) {
    if (id == ir::no_value || registers[id] >= 0) return;
    if (vacant.empty()) vacant.push_back(count++);
    registers[id] = vacant.back();
    vacant.pop_back();
  };
  for (auto id = static_cast<Id>(kernel.code.size()); id-- > 0;) {
    take(id);
    for (const Id operand : kernel.code[id].operands) take(operand);
    vacant.push_back(registers[id]);
  }
  return registers;
}

}  // namespace loomfft::test
