#include "store/images.hpp"

#include "store/envelope.hpp"
#include "store/image_fields.hpp"

namespace loomfft::store {

template <>
inline constexpr auto listing<Winner> = std::tuple{LOOMFFT_FIELD(Winner, choices), LOOMFFT_FIELD(Winner, paddings)};

namespace {

template <class Image>
constexpr std::string_view kind_of = std::is_same_v<Image, Kernels>           ? "kernels"
                                     : std::is_same_v<Image, exec::PlanImage> ? "plan"
                                                                              : "convolution";

struct Section {
  enum : std::size_t { kind, statement, stamp, description, first_blob };
};

}  // namespace

std::string stamp_of(const runtime::Device& device) {
  const runtime::DeviceInfo& info = device.info();
  const auto* gpu = dynamic_cast<const runtime::Gpu*>(&device);
  return fmt::format("{}\n{}\n{}\n{}\n{}", generator_hash(), info.name.substr(0, info.name.find(':')), info.description,
                     gpu != nullptr ? gpu->toolchain() : "", text_of(Codec().write(info.limits)));
}

std::string text_of(const Winner& winner) { return text_of(Codec().write(winner)); }

std::optional<Winner> read_winner(const std::string& text) {
  try {
    Winner winner;
    Codec().read(parse_json(text), winner);
    return winner;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

template <class Image>
std::string Stored<Image>::write(const std::string& stamp) const {
  Codec codec;
  const Json json{Json::Object{{"image", codec.write(image.value())}, {"is_tuned", {is_tuned}}}};
  std::vector sections{Blob(std::string(kind_of<Image>)), Blob(statement), Blob(stamp), Blob(text_of(json))};
  sections.insert(sections.end(), codec.blobs.begin(), codec.blobs.end());
  return seal(sections);
}

template <class Image>
Stored<Image> Stored<Image>::read(const Blob& data, const std::string& stamp) {
  const std::vector<Blob> sections = unseal(data);
  if (sections.size() <= Section::stamp) fail(Status::invalid_argument, "data holds no export: export it again");
  if (const std::string_view its = sections[Section::kind].view(); its != kind_of<Image>) {
    fail(Status::invalid_argument, R"(data is an export of the kind "{:.40}", not "{}": import it as that)", its,
         kind_of<Image>);
  }
  Stored stored{std::string(sections[Section::statement].view())};
  if (sections[Section::stamp].view() != stamp || sections.size() <= Section::description) return stored;
  try {
    const Json json = parse_json(sections[Section::description].view());
    Codec{{sections.begin() + Section::first_blob, sections.end()}}.read(json.at("image"), stored.image.emplace());
    stored.is_tuned = json.at("is_tuned").as<bool>();
  } catch (const Malformed& error) {
    fail(Status::invalid_argument, "data describes no image ({}): export it again", error.what());
  }
  return stored;
}

template struct Stored<exec::PlanImage>;
template struct Stored<exec::ConvolutionImage>;
template struct Stored<Kernels>;

}  // namespace loomfft::store
