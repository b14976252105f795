// Writes and reads plain structs as JSON, given one list of each struct's fields.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>
#include <vector>

#include "core/blob.hpp"
#include "core/error.hpp"

namespace loomfft::store {

using Json = nlohmann::json;

template <class Owner, class Type>
struct Field {
  const char* name;
  Type Owner::*member;
};
#define LOOMFFT_FIELD(Owner, member) \
  Field<Owner, decltype(Owner::member)> { #member, &Owner::member }

// For a struct, a tuple of Fields. For an enum, optionally an array of names; otherwise it is written as a number.
template <class T>
inline constexpr auto listing = nullptr;
template <class T>
concept Listed = !std::is_null_pointer_v<decltype(listing<T>)>;

// How many of a struct's fields are left out on purpose. A listing that lacks any other does not compile.
template <class T>
inline constexpr std::size_t unlisted = 0;

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};
template <class T, std::size_t... i>
constexpr bool has_room_for(std::index_sequence<i...> /*fields*/) {
  return requires { T{(static_cast<void>(i), AnyField())...}; };
}

// Discarded, if the text is no JSON or is nested too deeply for what recurses over it.
inline Json parse_json(std::string_view text) {
  constexpr int deepest = 32;
  bool is_too_deep = false;
  const auto watch = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    is_too_deep = is_too_deep || depth > deepest;
    return !is_too_deep;
  };
  Json json = Json::parse(text, watch, false);
  return is_too_deep ? Json(Json::value_t::discarded) : json;
}

// On one line, with sorted keys: equal values give equal texts.
inline std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// Blobs lie beside the JSON, which has their places in a list. A field that has its default is left out, so a struct
// that gains one is still written as before.
class Codec {
 public:
  std::vector<Blob> blobs;

  template <class T>
  Json write(const T& value) {
    if constexpr (std::is_same_v<T, Blob>) {
      if (value.empty()) return nullptr;
      blobs.push_back(value);
      return blobs.size() - 1;
    } else if constexpr (Listed<T> && std::is_enum_v<T>) {
      return listing<T>.at(static_cast<std::size_t>(value));
    } else if constexpr (Listed<T>) {
      Json object = Json::object();
      const T defaults{};
      for_each_field<T>([&](const char* name, auto member) {
        if (Json its = write(value.*member); its != write(defaults.*member)) object[name] = std::move(its);
      });
      return object;
    } else {
      return value;
    }
  }
  template <class T>
  Json write(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) list.push_back(write(item));
    return list;
  }

  // `value` must have its defaults. Throws Json::exception for a wrong type, and Error for an unknown name or blob.
  template <class T>
  void read(const Json& json, T& value) const {
    if constexpr (std::is_same_v<T, Blob>) {
      const auto number = json.get<std::size_t>();
      if (number >= blobs.size()) fail(Status::invalid_argument, "data lacks a section: export it again");
      value = blobs[number];
    } else if constexpr (Listed<T> && std::is_enum_v<T>) {
      const auto found = std::ranges::find(listing<T>, json.get<std::string>());
      if (found == listing<T>.end()) refuse_name(json.get<std::string>());
      value = static_cast<T>(found - listing<T>.begin());
    } else if constexpr (Listed<T>) {
      for (const auto& entry : json.get_ref<const Json::object_t&>()) {
        bool is_known = false;
        for_each_field<T>([&](const char* name, auto member) {
          if (entry.first != name) return;
          read(entry.second, value.*member);
          is_known = true;
        });
        if (!is_known) refuse_name(entry.first);
      }
    } else {
      json.get_to(value);
    }
  }
  template <class T>
  void read(const Json& json, std::vector<T>& items) const {
    for (const Json& its : json.get_ref<const Json::array_t&>()) {
      T item{};
      read(its, item);
      items.push_back(std::move(item));
    }
  }

 private:
  template <class T, class Visit>
  static void for_each_field(const Visit& visit) {
    constexpr std::size_t known = std::tuple_size_v<decltype(listing<T>)> + unlisted<T>;
    static_assert(!has_room_for<T>(std::make_index_sequence<known + 1>()),
                  "this struct has a new field: add a LOOMFFT_FIELD to its listing in src/store");
    std::apply([&](const auto&... field) { (visit(field.name, field.member), ...); }, listing<T>);
  }

  [[noreturn]] static void refuse_name(const std::string& name) {
    fail(Status::unsupported, R"(data has "{:.80}", which this release does not know: use a later release)", name);
  }
};

}  // namespace loomfft::store
