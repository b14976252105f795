#include "kernel/signature.hpp"

#include <algorithm>

#include "kernel/constants.hpp"

namespace loomfft::kernel {
namespace {

using plan::Move;

// No access is wider.
constexpr int widest_access = 16;

std::vector<View> views_for(const plan::Access& access) {
  const Format format = access.format;
  const View singles{access.buffer, format.storage};
  if (format.layout == Layout::split) return {singles, {access.buffer, format.storage, 1}};
  const View pairs{access.buffer, format.storage, 0, true,
                   format.layout == Layout::real && access.buffer != plan::Buffer::scratch};
  if (pairs.element_bytes() > widest_access || std::ranges::none_of(access.moves, &Move::is_aligned_pair)) {
    return {singles};
  }
  if (!pairs.may_be_misaligned && std::ranges::all_of(access.moves, &Move::is_aligned_pair)) return {pairs};
  return {singles, pairs};
}

// A pass by itself has a source and a target, even if they are one array. In a chain, each view comes once.
Signature::End add_end(Signature& signature, const plan::Access& access, bool is_target, bool is_chained) {
  std::vector<Signature::Array>& arrays = signature.arrays;
  Signature::End end;
  for (const View& view : views_for(access)) {
    const auto known = is_chained ? std::ranges::find(arrays, view, &Signature::Array::view) : arrays.end();
    end.push_back(known - arrays.begin());
    if (known != arrays.end()) continue;
    const std::string name = is_chained ? plan::name_of(view.buffer) : is_target ? "target" : "source";
    const bool says_pairs = view.in_pairs && (is_chained || end.size() > 1);
    arrays.push_back({view, name + (says_pairs ? "_pairs" : view.plane == 1 ? "_imaginary" : ""), is_target});
  }
  return end;
}

}  // namespace

Signature signature_of(const plan::Plan& plan, std::size_t kernel) {
  const plan::Job& job = plan.kernels[kernel];
  const auto [first, count] = plan.passes_of(job);
  const std::span schedules = std::span(plan.schedules).subspan(first, count);
  Signature signature{.has_counters = job.kind != plan::Job::Kind::pass, .extras = extras_of(schedules)};
  for (const plan::Schedule& schedule : schedules) {
    signature.sources.push_back(add_end(signature, schedule.load(), false, count > 1));
    signature.targets.push_back(add_end(signature, schedule.store(), true, count > 1));
  }
  // What is written through one view may be read through another.
  for (Signature::Array& array : signature.arrays) {
    array.is_written = array.is_written || (count > 1 && std::ranges::any_of(schedules, [&](const plan::Schedule& its) {
                                              return its.store().buffer == array.view.buffer;
                                            }));
  }
  if (count > 0) signature.table_bytes = Constants::element_bytes(schedules, plan.problem.precision);
  return signature;
}

}  // namespace loomfft::kernel
