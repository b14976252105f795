#include "store/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/overloaded.hpp"

namespace loomfft::store {
namespace {

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  explicit TreeBuilder(Json& root) : next_(&root) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add({value}); }
  bool number_integer(std::int64_t value) override { return add({value}); }
  bool number_unsigned(std::uint64_t value) override {
    return value <= INT64_MAX ? add({static_cast<std::int64_t>(value)}) : add({static_cast<double>(value)});
  }
  bool number_float(double value, const std::string& /*text*/) override { return add({value}); }
  bool string(std::string& value) override { return add({std::move(value)}); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return open({Json::List()}); }
  bool start_object(std::size_t /*size*/) override { return open({Json::Object()}); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }
  bool key(std::string& name) override {
    next_ = &std::get<Json::Object>(open_.back()->value)[name];
    return true;
  }
  bool parse_error(std::size_t place, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    throw Malformed(fmt::format("its JSON breaks off at byte {}", place));
  }

 private:
  bool add(Json json) {
    if (auto* list = open_.empty() ? nullptr : std::get_if<Json::List>(&open_.back()->value)) {
      next_ = &list->emplace_back();
    }
    *next_ = std::move(json);
    return true;
  }
  bool open(Json json) {
    constexpr std::size_t deepest = 32;
    if (open_.size() == deepest) throw Malformed("its JSON is nested too deeply");
    add(std::move(json));
    open_.push_back(next_);
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  Json* next_;
  std::vector<Json*> open_;
};

}  // namespace

const Json& Json::at(const std::string& key) const {
  const auto found = as<Object>().find(key);
  if (found == as<Object>().end()) throw Malformed(fmt::format(R"(it lacks "{}")", key));
  return found->second;
}

void Json::refuse() const { throw Malformed(fmt::format("{:.40} has the wrong type or size", text_of(*this))); }

Json parse_json(std::string_view text) {
  Json json;
  TreeBuilder builder(json);
  nlohmann::json::sax_parse(text, &builder);
  return json;
}

std::string text_of(const Json& json) {
  const auto of_scalar = [](const auto& value) {
    return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  const auto of_list = [](const Json::List& list) {
    std::string text = "[";
    for (const Json& item : list) text += (text.size() > 1 ? "," : "") + text_of(item);
    return text + ']';
  };
  const auto of_object = [&](const Json::Object& object) {
    std::string text = "{";
    for (const auto& [key, item] : object) text += (text.size() > 1 ? "," : "") + of_scalar(key) + ':' + text_of(item);
    return text + '}';
  };
  return std::visit(Overloaded{of_list, of_object, of_scalar}, json.value);
}

}  // namespace loomfft::store
