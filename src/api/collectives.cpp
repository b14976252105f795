// The C interface to collectives over buffers.
#include <array>

#include "api/edge.hpp"
#include "exec/collective.hpp"
#include "loomfft_collectives.h"

namespace loomfft::api {
namespace {

struct NamedElement {
  const char* name;
  Element element;
};

// By loom_type, from LOOM_TYPE_BOOL on.
constexpr std::array<NamedElement, LOOM_TYPE_FP64> named_types{{
    {"LOOM_TYPE_BOOL", {Element::flag, 1}},
    {"LOOM_TYPE_I8", {Element::signed_integer, 1}},
    {"LOOM_TYPE_U8", {Element::unsigned_integer, 1}},
    {"LOOM_TYPE_I16", {Element::signed_integer, 2}},
    {"LOOM_TYPE_U16", {Element::unsigned_integer, 2}},
    {"LOOM_TYPE_I32", {Element::signed_integer, 4}},
    {"LOOM_TYPE_U32", {Element::unsigned_integer, 4}},
    {"LOOM_TYPE_I64", {Element::signed_integer, 8}},
    {"LOOM_TYPE_U64", {Element::unsigned_integer, 8}},
    {"LOOM_TYPE_FP32", {Element::real, 4}},
    {"LOOM_TYPE_FP64", {Element::real, 8}},
}};

const NamedElement& read_type(loom_type type, const char* name) {
  if (type < LOOM_TYPE_BOOL || type > LOOM_TYPE_FP64) {
    fail(Status::invalid_argument, "{} is {}: give one of LOOM_TYPE_BOOL to LOOM_TYPE_FP64", name, type);
  }
  return named_types[type - LOOM_TYPE_BOOL];
}

void require_zero(std::int32_t value, const char* name, const char* why) {
  if (value != 0) fail(Status::invalid_argument, "{} is {}, but {}: leave it zero", name, value, why);
}

bool can_combine_in(Element output, Element input) {
  if (output.bytes < 4) return false;
  if (output == input) return true;
  if (output.kind == Element::real || input.kind == Element::real || output.bytes <= input.bytes) return false;
  return output.kind == Element::signed_integer || input.kind != Element::signed_integer;
}

CollectiveProblem read_compaction(const loom_collective_problem& given, const NamedElement& input) {
  require_zero(given.op, "op", "a compaction combines nothing");
  if (given.output_type != LOOM_TYPE_DEFAULT && given.output_type != given.input_type) {
    fail(Status::invalid_argument, "output_type is {}, but a compaction only moves its elements: give {}, or zero",
         read_type(given.output_type, "output_type").name, input.name);
  }
  const NamedElement& flags = read_type(given.flag_type != 0 ? given.flag_type : LOOM_TYPE_BOOL, "flag_type");
  if (flags.element.kind == Element::real) {
    fail(Status::invalid_argument, "flag_type is {}: give LOOM_TYPE_BOOL or an integer type", flags.name);
  }
  const Element bits{Element::unsigned_integer, input.element.bytes};
  return {CollectiveKind::compact, Operator::add, bits, bits, {Element::flag, flags.element.bytes}};
}

CollectiveProblem read_collective(const loom_collective_problem* problem) {
  const loom_collective_problem& given = read_struct(problem, "problem");
  read_choice(given.kind, LOOM_COLLECTIVE_COMPACT, "kind", "one of LOOM_COLLECTIVE_*");
  const NamedElement& input = read_type(given.input_type, "input_type");
  if (given.kind == LOOM_COLLECTIVE_COMPACT) return read_compaction(given, input);

  require_zero(given.flag_type, "flag_type", "only a compaction has flags");
  read_choice(given.op, LOOM_OPERATOR_MAX, "op", "one of LOOM_OPERATOR_*");
  Element output{input.element.kind == Element::flag ? Element::signed_integer : input.element.kind,
                 std::max(input.element.bytes, 4)};
  if (given.output_type != LOOM_TYPE_DEFAULT) {
    const NamedElement& wanted = read_type(given.output_type, "output_type");
    output = wanted.element;
    if (!can_combine_in(output, input.element)) {
      fail(Status::invalid_argument,
           "output_type is {} and input_type {}: give zero, or for an integer input an integer of 32 or 64 bits that "
           "holds all its values",
           wanted.name, input.name);
    }
  }
  return {static_cast<CollectiveKind>(given.kind), static_cast<Operator>(given.op), input.element, output};
}

}  // namespace
}  // namespace loomfft::api

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

struct loom_collective {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<OpenDevice> open;
  std::shared_ptr<const exec::Collective> compiled;
};

loom_status loom_collective_create(loom_device* device, const loom_collective_problem* problem,
                                   loom_collective** collective) {
  return guarded([&] {
    require(collective, "collective") = nullptr;
    const std::shared_ptr<OpenDevice>& open = require(device, "device").open;
    const CollectiveProblem wanted = read_collective(problem);
    const auto compile = [&] { return std::make_shared<const exec::Collective>(open->device, wanted); };
    *collective = new loom_collective{open, making_room(*open, compile)};
  });
}

loom_status loom_collective_scratch_bytes(const loom_collective* collective, uint64_t count, uint64_t* bytes) {
  return guarded([&] { require(bytes, "bytes") = require(collective, "collective").compiled->scratch_bytes(count); });
}

void loom_collective_release(loom_collective* collective) { delete collective; }

loom_status loom_collective_launch(const loom_collective* collective, const loom_collective_arguments* arguments) {
  return guarded([&] {
    const std::shared_ptr<const exec::Collective>& compiled = require(collective, "collective").compiled;
    const loom_collective_arguments& given = read_struct(arguments, "arguments");
    const runtime::Submission submission =
        read_submission(given.queue, given.recording, given.wait_events, given.wait_count, given.done_event, compiled);
    compiled->launch(
        {given.count, read_operand(given.input, given.input_offset, "input_offset", given.input_bytes, "input_bytes"),
         read_operand(given.output, given.output_offset, "output_offset", given.output_bytes, "output_bytes"),
         read_operand(given.flags, given.flags_offset, "flags_offset", given.flags_bytes, "flags_bytes"),
         read_operand(given.kept_count, given.kept_count_offset, "kept_count_offset", given.kept_count_bytes,
                      "kept_count_bytes"),
         read_operand(given.scratch, given.scratch_offset, "scratch_offset", given.scratch_bytes, "scratch_bytes"),
         submission});
  });
}
