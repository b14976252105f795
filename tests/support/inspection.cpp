#include "support/inspection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/interpreter.hpp"

namespace loomfft::test {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;

bool is_for_chains(Op op) { return op == Op::device_barrier || op == Op::signal || op == Op::await; }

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
    const Op op = kernel.code[id].op;
    if (op == Op::begin_if || op == Op::begin_loop) open.push_back(id);
    if (op == Op::go_on && kernel.code[open.back()].op != Op::begin_loop) throw Fault("a loop is left from an if");
    if (op != Op::end_if && op != Op::end_loop) continue;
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
    if (op == Op::accumulate && !(kernel.buffers[instruction.integer].element == Type::f32 ? limits.accumulates_fp32
                                                                                           : limits.accumulates_fp64)) {
      throw Fault("the device cannot add floats atomically");
    }
    if (is_for_chains(op) && !limits.chains_groups) throw Fault("the device cannot chain work groups");
  }
}

bool chains_groups(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.code, is_for_chains, &ir::Instruction::op);
}

std::vector<ir::Id> loop_targets(const ir::Kernel& kernel) {
  std::vector<Id> targets(kernel.code.size(), ir::no_value);
  std::vector<Id> open;
  for (Id id = 0; id < std::ssize(kernel.code); ++id) {
    const Op op = kernel.code[id].op;
    if (op == Op::begin_loop || op == Op::go_on) open.push_back(id);
    if (op != Op::end_loop) continue;
    targets[open.back()] = id;
    targets[id] = open.end()[-2];
    open.resize(open.size() - 2);
  }
  return targets;
}

std::vector<int> registers_of(const ir::Kernel& kernel) {
  const std::vector<Id> targets = loop_targets(kernel);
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
    // What a loop takes from outside lives until its end.
    for (Id inner = targets[id]; kernel.code[id].op == Op::end_loop && inner < id; ++inner) {
      for (const Id operand : kernel.code[inner].operands) take(operand < targets[id] ? operand : ir::no_value);
    }
    take(id);
    for (const Id operand : kernel.code[id].operands) take(operand);
    vacant.push_back(registers[id]);
  }
  return registers;
}

}  // namespace loomfft::test
