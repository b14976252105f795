// One process's use of the device: it plans and checks cases, and keeps their plans until it is told to time them.
#pragma once

#include <list>
#include <optional>
#include <stdexcept>

#include "bench/agenda.hpp"
#include "bench/fused.hpp"
#include "bench/libraries.hpp"
#include "bench/rig.hpp"

namespace loomfft::bench {

// A failure that is no single library's, or that has left the device unusable.
struct Fault : std::runtime_error {
  Fault(const char* what, Case during) : std::runtime_error(what), item(std::move(during)) {}
  Case item;
};

class Station {
 public:
  enum class Threads { one, all };

  Station(const loom::Device& device, bool with_peers);

  // Results without cases. Zero MiB chooses by the device.
  [[nodiscard]] Results describe(std::int64_t mib) const;

  // Makes the buffers, before any of the following.
  void open(std::int64_t mib);

  // Plans and checks. Other processes may use the device meanwhile. The peers are not tried if there is an excuse.
  void prepare(const std::vector<Task>& tasks, Threads threads, const std::string& peers_excuse = {});

  // Times all that was prepared, and hands over each case. Nothing else may use the device meanwhile.
  void time(bool warms_up, const std::function<void(const Case&)>& take);

 private:
  struct Prepared {
    Case item;
    std::vector<Runners> runners{};  // of a transform, by library
    std::optional<FusedCase> fused{};
  };

  void plan(Prepared& prepared, std::size_t library);
  void check(Prepared& prepared, const Specimen& specimen);
  void time(Prepared& prepared);

  loom::Device device_;
  std::shared_ptr<runtime::Device> behind_;
  std::vector<std::string> notes_;
  Libraries libraries_;
  std::optional<Rig> rig_;
  std::list<Prepared> prepared_;
  std::list<Prepared> timed_;  // releasing plans is slow, so it waits until others may use the device again
};

}  // namespace loomfft::bench
