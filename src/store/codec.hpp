// Writes and reads plain structs as JSON, given one list of each struct's fields.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/blob.hpp"
#include "core/error.hpp"
#include "store/json.hpp"

namespace loomfft::store {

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

// Blobs lie beside the JSON, which has their places in a list. A field that has its default is left out, so a struct
// that gains one is still written as before.
class Codec {
 public:
  std::vector<Blob> blobs;

  template <class T>
  Json write(const T& value) {
    if constexpr (std::is_same_v<T, Blob>) {
      if (value.empty()) return {};
      blobs.push_back(value);
      return write(blobs.size() - 1);
    } else if constexpr (Listed<T> && std::is_enum_v<T>) {
      return {std::string(listing<T>.at(static_cast<std::size_t>(value)))};
    } else if constexpr (Listed<T>) {
      Json::Object object;
      const T defaults{};
      for_each_field<T>([&](const char* name, auto member) {
        if (Json its = write(value.*member); its != write(defaults.*member)) object[name] = std::move(its);
      });
      return {std::move(object)};
    } else if constexpr (is_whole<T>) {
      return {static_cast<std::int64_t>(value)};
    } else {
      return {value};
    }
  }
  template <class T>
  Json write(const std::vector<T>& items) {
    Json::List list;
    for (const T& item : items) list.push_back(write(item));
    return {std::move(list)};
  }
  template <class Key, class Value>
  Json write(const std::map<Key, Value>& entries) {
    Json::List list;
    for (const auto& entry : entries) list.push_back({Json::List{write(entry.first), write(entry.second)}});
    return {std::move(list)};
  }

  // `value` must have its defaults. Throws Malformed, or Error for a name that a later release may know.
  template <class T>
  void read(const Json& json, T& value) const {
    if constexpr (std::is_same_v<T, Blob>) {
      const auto number = static_cast<std::size_t>(json.as<std::int64_t>());
      if (number >= blobs.size()) json.refuse();
      value = blobs[number];
    } else if constexpr (Listed<T> && std::is_enum_v<T>) {
      const auto found = std::ranges::find(listing<T>, json.as<std::string>());
      if (found == listing<T>.end()) refuse_name(json.as<std::string>());
      value = static_cast<T>(found - listing<T>.begin());
    } else if constexpr (Listed<T>) {
      for (const auto& entry : json.as<Json::Object>()) {
        bool is_known = false;
        for_each_field<T>([&](const char* name, auto member) {
          if (entry.first != name) return;
          read(entry.second, value.*member);
          is_known = true;
        });
        if (!is_known) refuse_name(entry.first);
      }
    } else if constexpr (is_whole<T>) {
      value = static_cast<T>(json.as<std::int64_t>());
      if (static_cast<std::int64_t>(value) != json.as<std::int64_t>()) json.refuse();
    } else if constexpr (std::is_same_v<T, double>) {
      const auto* whole = std::get_if<std::int64_t>(&json.value);
      value = whole != nullptr ? static_cast<double>(*whole) : json.as<double>();
    } else {
      value = json.as<T>();
    }
  }
  template <class T>
  void read(const Json& json, std::vector<T>& items) const {
    for (const Json& its : json.as<Json::List>()) read(its, items.emplace_back());
  }
  template <class Key, class Value>
  void read(const Json& json, std::map<Key, Value>& entries) const {
    for (const Json& its : json.as<Json::List>()) {
      const auto& pair = its.as<Json::List>();
      if (pair.size() != 2) its.refuse();
      Key key{};
      read(pair[0], key);
      read(pair[1], entries[key]);
    }
  }

 private:
  template <class T>
  static constexpr bool is_whole = std::is_enum_v<T> || (std::is_integral_v<T> && !std::is_same_v<T, bool>);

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
