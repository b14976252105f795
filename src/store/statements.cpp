#include "store/statements.hpp"

#include "store/codec.hpp"
#include "store/public_terms.hpp"

namespace loomfft::store {

// Version 1 of the formats has these names. More may follow, and none may change.
template <>
inline constexpr auto listing<loom::Precision> = std::array{"fp32", "fp64", "two_float", "double_double"};
template <>
inline constexpr auto listing<loom::Storage> =
    std::array{"default", "fp16", "bf16", "fp32", "fp64", "double_double", "int8", "int16"};
template <>
inline constexpr auto listing<loom::Layout> = std::array{"default", "real", "interleaved", "split"};
template <>
inline constexpr auto listing<loom::Direction> = std::array{"forward", "inverse"};
template <>
inline constexpr auto listing<loom::Placement> = std::array{"out_of_place", "in_place"};
template <>
inline constexpr auto listing<loom::AxisKind> =
    std::array{"dft", "batch", "real_dft", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4", "sum"};
template <>
inline constexpr auto listing<loom::Scaling> = std::array{"backward", "ortho", "forward", "none", "factor"};
template <>
inline constexpr auto listing<loom::Packing> = std::array{"from_start", "closed_up", "in_full"};
template <>
inline constexpr auto listing<loom::Mode> = std::array{"full", "same", "valid", "causal", "circular"};
template <>
inline constexpr auto listing<loom::FilterForm> = std::array{"taps", "spectrum", "none"};
template <>
inline constexpr auto listing<loom::Conjugation> = std::array{"none", "filter", "input", "both"};
template <>
inline constexpr auto listing<loom::ModeOrder> = std::array{"centred", "as_fft"};

template <>
inline constexpr auto listing<loom::Window> = std::tuple{
    LOOMFFT_FIELD(loom::Window, start),
    LOOMFFT_FIELD(loom::Window, count),
    LOOMFFT_FIELD(loom::Window, packing),
};
template <>
inline constexpr auto listing<loom::Axis> = std::tuple{
    LOOMFFT_FIELD(loom::Axis, extent),        LOOMFFT_FIELD(loom::Axis, input_stride),
    LOOMFFT_FIELD(loom::Axis, output_stride), LOOMFFT_FIELD(loom::Axis, kind),
    LOOMFFT_FIELD(loom::Axis, input_window),  LOOMFFT_FIELD(loom::Axis, output_window),
};
template <>
inline constexpr auto listing<loom::ExtraArray> = std::tuple{
    LOOMFFT_FIELD(loom::ExtraArray, name),    LOOMFFT_FIELD(loom::ExtraArray, shape),
    LOOMFFT_FIELD(loom::ExtraArray, strides), LOOMFFT_FIELD(loom::ExtraArray, storage),
    LOOMFFT_FIELD(loom::ExtraArray, layout),
};
template <>
inline constexpr auto listing<loom::Expressions> = std::tuple{
    LOOMFFT_FIELD(loom::Expressions, load),         LOOMFFT_FIELD(loom::Expressions, store),
    LOOMFFT_FIELD(loom::Expressions, between),      LOOMFFT_FIELD(loom::Expressions, arrays),
    LOOMFFT_FIELD(loom::Expressions, scalar_names),
};
template <>
inline constexpr auto listing<loom::Problem> = std::tuple{
    LOOMFFT_FIELD(loom::Problem, axes),
    LOOMFFT_FIELD(loom::Problem, precision),
    LOOMFFT_FIELD(loom::Problem, direction),
    LOOMFFT_FIELD(loom::Problem, placement),
    LOOMFFT_FIELD(loom::Problem, scaling),
    LOOMFFT_FIELD(loom::Problem, factor),
    LOOMFFT_FIELD(loom::Problem, input_storage),
    LOOMFFT_FIELD(loom::Problem, output_storage),
    LOOMFFT_FIELD(loom::Problem, input_layout),
    LOOMFFT_FIELD(loom::Problem, output_layout),
    LOOMFFT_FIELD(loom::Problem, intermediate_storage),
    LOOMFFT_FIELD(loom::Problem, may_overwrite_input),
    LOOMFFT_FIELD(loom::Problem, expressions),
};
template <>
inline constexpr auto listing<loom::ConvolutionAxis> = std::tuple{
    LOOMFFT_FIELD(loom::ConvolutionAxis, input_extent),  LOOMFFT_FIELD(loom::ConvolutionAxis, filter_extent),
    LOOMFFT_FIELD(loom::ConvolutionAxis, input_stride),  LOOMFFT_FIELD(loom::ConvolutionAxis, filter_stride),
    LOOMFFT_FIELD(loom::ConvolutionAxis, output_stride), LOOMFFT_FIELD(loom::ConvolutionAxis, padded_extent),
    LOOMFFT_FIELD(loom::ConvolutionAxis, kind),
};
template <>
inline constexpr auto listing<loom::ConvolutionProblem> = std::tuple{
    LOOMFFT_FIELD(loom::ConvolutionProblem, axes),
    LOOMFFT_FIELD(loom::ConvolutionProblem, mode),
    LOOMFFT_FIELD(loom::ConvolutionProblem, precision),
    LOOMFFT_FIELD(loom::ConvolutionProblem, placement),
    LOOMFFT_FIELD(loom::ConvolutionProblem, filter_form),
    LOOMFFT_FIELD(loom::ConvolutionProblem, conjugation),
    LOOMFFT_FIELD(loom::ConvolutionProblem, normalize),
    LOOMFFT_FIELD(loom::ConvolutionProblem, input_storage),
    LOOMFFT_FIELD(loom::ConvolutionProblem, filter_storage),
    LOOMFFT_FIELD(loom::ConvolutionProblem, output_storage),
    LOOMFFT_FIELD(loom::ConvolutionProblem, intermediate_storage),
    LOOMFFT_FIELD(loom::ConvolutionProblem, input_layout),
    LOOMFFT_FIELD(loom::ConvolutionProblem, filter_layout),
    LOOMFFT_FIELD(loom::ConvolutionProblem, output_layout),
    LOOMFFT_FIELD(loom::ConvolutionProblem, forward_factor),
    LOOMFFT_FIELD(loom::ConvolutionProblem, inverse_factor),
    LOOMFFT_FIELD(loom::ConvolutionProblem, expressions),
};
template <>
inline constexpr auto listing<loom::NufftProblem> = std::tuple{
    LOOMFFT_FIELD(loom::NufftProblem, type),
    LOOMFFT_FIELD(loom::NufftProblem, modes),
    LOOMFFT_FIELD(loom::NufftProblem, rank),
    LOOMFFT_FIELD(loom::NufftProblem, tolerance),
    LOOMFFT_FIELD(loom::NufftProblem, precision),
    LOOMFFT_FIELD(loom::NufftProblem, sign),
    LOOMFFT_FIELD(loom::NufftProblem, mode_order),
    LOOMFFT_FIELD(loom::NufftProblem, strength_layout),
    LOOMFFT_FIELD(loom::NufftProblem, is_reproducible),
    LOOMFFT_FIELD(loom::NufftProblem, skips_fft),
    LOOMFFT_FIELD(loom::NufftProblem, skips_adjoint),
    LOOMFFT_FIELD(loom::NufftProblem, upsampling),
    LOOMFFT_FIELD(loom::NufftProblem, batch_count),
    LOOMFFT_FIELD(loom::NufftProblem, expected_points),
};

namespace {

loom::Expressions copy_of(const loom_expressions* given) {
  if (given == nullptr) return {};
  const auto text = [](const char* pointer) { return pointer != nullptr ? pointer : ""; };
  loom::Expressions result{text(given->load), text(given->store), text(given->between)};
  for (int i = 0; i < given->array_count; ++i) {
    const loom_extra_array& array = item_of(given->arrays, i);
    result.arrays.push_back({array.name,
                             {array.shape, array.shape + array.rank},
                             {array.strides, array.strides + (array.strides != nullptr ? array.rank : 0)},
                             loom::Storage{array.storage},
                             loom::Layout{array.layout}});
  }
  result.scalar_names.assign(given->scalar_names, given->scalar_names + given->scalar_count);
  return result;
}

loom::Window copy_of(const loom_window& window) { return {window.start, window.count, loom::Packing{window.packing}}; }

// The fields that both kinds of problem have.
template <class Stated, class Given>
Stated common_part(const Given& given) {
  Stated stated{.precision = loom::Precision{given.precision}, .placement = loom::Placement{given.placement}};
  stated.input_storage = loom::Storage{given.input_storage};
  stated.output_storage = loom::Storage{given.output_storage};
  stated.intermediate_storage = loom::Storage{given.intermediate_storage};
  stated.input_layout = loom::Layout{given.input_layout};
  stated.output_layout = loom::Layout{given.output_layout};
  stated.expressions = copy_of(given.expressions);
  return stated;
}

void spell_out(const Format& format, loom::Storage& storage, loom::Layout& layout) {
  storage = to_public(format.storage);
  layout = to_public(format.layout);
}

template <class Stated>
Stated spelled_out(Stated stated, const Problem& wanted) {
  spell_out(wanted.format(Side::input), stated.input_storage, stated.input_layout);
  spell_out(wanted.format(Side::output), stated.output_storage, stated.output_layout);
  if (!wanted.intermediate) stated.intermediate_storage = loom::Storage::by_default;
  for (std::size_t i = 0; i < wanted.arrays.size(); ++i) {
    loom::ExtraArray& array = stated.expressions.arrays[i];
    spell_out(wanted.arrays[i].format, array.storage, array.layout);
    array.strides = wanted.arrays[i].strides;
  }
  return stated;
}

template <class Stated>
void read_checked(std::string_view text, Stated& problem) {
  try {
    Codec().read(parse_json(text), problem);
  } catch (const Malformed& error) {
    fail(Status::invalid_argument, "data states no problem ({}): export it again", error.what());
  }
}

}  // namespace

PlanRequest request_for(const loom_problem& given, Problem wanted) {
  auto stated = common_part<loom::Problem>(given);
  for (int i = 0; i < given.rank; ++i) {
    const loom_axis& axis = item_of(given.axes, i);
    stated.axes.push_back({axis.extent, axis.input_stride, axis.output_stride, loom::AxisKind{axis.kind},
                           copy_of(axis.input_window), copy_of(axis.output_window)});
  }
  stated.direction = loom::Direction{given.direction};
  stated.scaling = loom::Scaling{given.scaling};
  stated.factor = given.factor;
  stated.may_overwrite_input = wanted.may_overwrite_input;
  return {std::move(stated), std::move(wanted)};
}

ConvolutionRequest request_for(const loom_convolution_problem& given, Convolution wanted) {
  auto stated = common_part<loom::ConvolutionProblem>(given);
  for (int i = 0; i < given.rank; ++i) {
    const loom_convolution_axis& axis = item_of(given.axes, i);
    stated.axes.push_back({axis.input_extent, axis.filter_extent, axis.input_stride, axis.filter_stride,
                           axis.output_stride, wanted.axes[i].padded_extent, loom::AxisKind{axis.kind}});
  }
  stated.mode = loom::Mode{given.mode};
  stated.filter_form = loom::FilterForm{given.filter_form};
  stated.conjugation = loom::Conjugation{given.conjugation};
  stated.normalize = wanted.normalizes;
  stated.filter_storage = loom::Storage{given.filter_storage};
  stated.filter_layout = loom::Layout{given.filter_layout};
  stated.forward_factor = given.forward_factor != 0 ? given.forward_factor : 1;
  stated.inverse_factor = given.inverse_factor != 0 ? given.inverse_factor : 1;
  return {std::move(stated), std::move(wanted)};
}

std::string statement_of(const PlanRequest& request) { return text_of(Codec().write(request.stated)); }
std::string statement_of(const ConvolutionRequest& request) { return text_of(Codec().write(request.stated)); }

void read_statement(std::string_view text, loom::Problem& problem) { read_checked(text, problem); }
void read_statement(std::string_view text, loom::ConvolutionProblem& problem) { read_checked(text, problem); }
void read_statement(std::string_view text, loom::NufftProblem& problem) { read_checked(text, problem); }

std::string tuning_key(const PlanRequest& request) {
  loom::Problem key = spelled_out(request.stated, request.wanted);
  key.scaling = loom::Scaling::backward;
  key.factor = 0;
  key.may_overwrite_input = request.wanted.may_overwrite_input;
  const auto normal = [](const Window& window) {
    return loom::Window{window.start, window.count, loom::Packing{static_cast<int>(window.packing)}};
  };
  for (std::size_t i = 0; i < key.axes.size(); ++i) {
    key.axes[i].input_window = normal(request.wanted.axes[i].input_window);
    key.axes[i].output_window = normal(request.wanted.axes[i].output_window);
  }
  return text_of(Codec().write(key));
}

std::string tuning_key(const ConvolutionRequest& request) {
  const Convolution& wanted = request.wanted;
  loom::ConvolutionProblem key = spelled_out(request.stated, wanted.common);
  spell_out(wanted.filter, key.filter_storage, key.filter_layout);
  key.forward_factor = key.inverse_factor = 1;
  for (std::size_t i = 0; i < key.axes.size(); ++i) {
    if (wanted.axes[i].kind == AxisKind::real_dft) key.axes[i].kind = loom::AxisKind::real_dft;
    key.axes[i].padded_extent = wanted.axes[i].padded_extent;
    key.axes[i].filter_extent = wanted.axes[i].filter_extent;
    key.axes[i].filter_stride = 1;  // only the round trip is tuned
  }
  return text_of(Codec().write(key));
}

}  // namespace loomfft::store
