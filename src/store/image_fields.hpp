// The fields of all that a stored plan holds. Only a library with the same sources reads them back, so they may change
// freely. But tuning files hold choices and paddings: those keep their names, meanings and defaults for ever.
#pragma once

#include "exec/compiled_image.hpp"
#include "store/codec.hpp"

namespace loomfft::store {

template <>
inline constexpr auto listing<algebra::Factor> = std::tuple{
    LOOMFFT_FIELD(algebra::Factor, length),
    LOOMFFT_FIELD(algebra::Factor, padded),
};

template <>
inline constexpr auto listing<plan::Route::Kind> = std::array{"shared", "sliced", "shuffled"};
template <>
inline constexpr auto listing<plan::Route> = std::tuple{
    LOOMFFT_FIELD(plan::Route, kind),
    LOOMFFT_FIELD(plan::Route, parts),
};

template <>
inline constexpr auto listing<plan::Tiling> = std::tuple{
    LOOMFFT_FIELD(plan::Tiling, radices),     LOOMFFT_FIELD(plan::Tiling, lines),
    LOOMFFT_FIELD(plan::Tiling, staged_load), LOOMFFT_FIELD(plan::Tiling, staged_store),
    LOOMFFT_FIELD(plan::Tiling, threads),     LOOMFFT_FIELD(plan::Tiling, resident_groups),
    LOOMFFT_FIELD(plan::Tiling, route),       LOOMFFT_FIELD(plan::Tiling, rader),
};

template <>
inline constexpr auto listing<plan::Chaining> = std::tuple{
    LOOMFFT_FIELD(plan::Chaining, first),
    LOOMFFT_FIELD(plan::Chaining, passes),
    LOOMFFT_FIELD(plan::Chaining, depth),
    LOOMFFT_FIELD(plan::Chaining, slack),
};

template <>
inline constexpr auto listing<plan::Choices> = std::tuple{
    LOOMFFT_FIELD(plan::Choices, methods),
    LOOMFFT_FIELD(plan::Choices, ends),
    LOOMFFT_FIELD(plan::Choices, tilings),
    LOOMFFT_FIELD(plan::Choices, chains),
};

template <>
inline constexpr auto listing<plan::Padding> = std::tuple{
    LOOMFFT_FIELD(plan::Padding, extent),
    LOOMFFT_FIELD(plan::Padding, in_blocks),
};

template <>
inline constexpr auto listing<Limits> = std::tuple{
    LOOMFFT_FIELD(Limits, worker),
    LOOMFFT_FIELD(Limits, units),
    LOOMFFT_FIELD(Limits, tile_bytes),
    LOOMFFT_FIELD(Limits, max_radix),
    LOOMFFT_FIELD(Limits, subgroup),
    LOOMFFT_FIELD(Limits, max_threads),
    LOOMFFT_FIELD(Limits, max_groups),
    LOOMFFT_FIELD(Limits, has_shuffles),
    LOOMFFT_FIELD(Limits, has_fp64),
    LOOMFFT_FIELD(Limits, has_int64),
    LOOMFFT_FIELD(Limits, has_narrow_storage),
    LOOMFFT_FIELD(Limits, fuses_fma),
    LOOMFFT_FIELD(Limits, converts_fp16),
    LOOMFFT_FIELD(Limits, rounds_to_bf16),
    LOOMFFT_FIELD(Limits, accumulates_fp32),
    LOOMFFT_FIELD(Limits, accumulates_fp64),
    LOOMFFT_FIELD(Limits, chains_groups),
    LOOMFFT_FIELD(Limits, has_streaming),
    LOOMFFT_FIELD(Limits, max_slices),
    LOOMFFT_FIELD(Limits, shared_slowness),
    LOOMFFT_FIELD(Limits, longest_unshared),
    LOOMFFT_FIELD(Limits, threads_per_unit),
    LOOMFFT_FIELD(Limits, groups_per_unit),
    LOOMFFT_FIELD(Limits, shared_per_unit),
    LOOMFFT_FIELD(Limits, shared_overhead),
    LOOMFFT_FIELD(Limits, cache_beside_shared),
    LOOMFFT_FIELD(Limits, banks),
    LOOMFFT_FIELD(Limits, registers_per_unit),
    LOOMFFT_FIELD(Limits, max_registers),
    LOOMFFT_FIELD(Limits, bounds_registers),
    LOOMFFT_FIELD(Limits, fp32_per_cycle),
    LOOMFFT_FIELD(Limits, fp64_per_cycle),
    LOOMFFT_FIELD(Limits, launch_cycles),
    LOOMFFT_FIELD(Limits, bytes_per_cycle),
    LOOMFFT_FIELD(Limits, cache_bytes),
    LOOMFFT_FIELD(Limits, cache_bytes_per_cycle),
    LOOMFFT_FIELD(Limits, vector_bytes),
};

template <>
inline constexpr auto listing<ir::Buffer> = std::tuple{
    LOOMFFT_FIELD(ir::Buffer, name),   LOOMFFT_FIELD(ir::Buffer, element),
    LOOMFFT_FIELD(ir::Buffer, space),  LOOMFFT_FIELD(ir::Buffer, size),
    LOOMFFT_FIELD(ir::Buffer, values), LOOMFFT_FIELD(ir::Buffer, keeps_loads_in_place),
};

template <>
inline constexpr auto listing<ir::Scalar> = std::tuple{
    LOOMFFT_FIELD(ir::Scalar, name),
    LOOMFFT_FIELD(ir::Scalar, type),
};

template <>
inline constexpr auto listing<ir::Kernel> = std::tuple{
    LOOMFFT_FIELD(ir::Kernel, name),
    LOOMFFT_FIELD(ir::Kernel, summary),
    LOOMFFT_FIELD(ir::Kernel, threads),
    LOOMFFT_FIELD(ir::Kernel, subgroup),
    LOOMFFT_FIELD(ir::Kernel, resident_groups),
    LOOMFFT_FIELD(ir::Kernel, rounds_as_written),
    LOOMFFT_FIELD(ir::Kernel, buffers),
    LOOMFFT_FIELD(ir::Kernel, scalars),
};
template <>
inline constexpr std::size_t unlisted<ir::Kernel> = 2;  // its code and texts

template <>
inline constexpr auto listing<runtime::KernelImage> = std::tuple{
    LOOMFFT_FIELD(runtime::KernelImage, key),
    LOOMFFT_FIELD(runtime::KernelImage, shell),
    LOOMFFT_FIELD(runtime::KernelImage, bytes),
};

template <>
inline constexpr auto listing<exec::PlanImage> = std::tuple{
    LOOMFFT_FIELD(exec::PlanImage, limits),
    LOOMFFT_FIELD(exec::PlanImage, choices),
    LOOMFFT_FIELD(exec::PlanImage, kernels),
    LOOMFFT_FIELD(exec::PlanImage, tables),
};

template <>
inline constexpr auto listing<exec::ConvolutionImage> = std::tuple{
    LOOMFFT_FIELD(exec::ConvolutionImage, paddings),
    LOOMFFT_FIELD(exec::ConvolutionImage, plans),
};

}  // namespace loomfft::store
