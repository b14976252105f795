// The CPU as a device: ordinary memory, and no queues.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/device.hpp"

namespace loomfft::runtime {

// The description and limits come from whoever is going to run code on it.
std::shared_ptr<Device> make_host(std::string description, const Limits& limits);

std::int64_t host_memory_bytes();

}  // namespace loomfft::runtime
