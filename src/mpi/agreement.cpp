#include "mpi/agreement.hpp"

#include <sstream>

#include "api/statuses.hpp"

namespace loomfft::mpi {
namespace {

// Words between spaces: the problem's fields, whether there is a GPU, and the two boxes.
std::string statement_of(const Problem& problem, const Box& input, const Box& output, bool has_gpu) {
  std::string text;
  for (const auto& [name, value] : fields_of(problem)) text += value + ' ';
  text += has_gpu ? '1' : '0';
  for (const Box& box : {input, output}) {
    for (const Interval& interval : box) text += fmt::format(" {} {}", interval.start, interval.count);
  }
  return text;
}

}  // namespace

void together(Network& network, const std::function<void()>& attempt) {
  const loom_status status = api::guarded(attempt);
  if (!network.any(status != LOOM_SUCCESS)) return;
  const std::vector<std::string> reports =
      network.gather(status == LOOM_SUCCESS ? "" : fmt::format("{}{}", status, loom_last_error()));
  const auto first = std::ranges::find_if_not(reports, &std::string::empty);
  const bool is_everyone = std::ranges::count(reports, *first) == std::ssize(reports);
  throw Error(static_cast<Status>(first->front() - '0'),
              (is_everyone ? "" : fmt::format("on rank {}: ", first - reports.begin())) + first->substr(1));
}

Route agreed_route(Network& network, const Problem& problem, const Box& input, const Box& output, bool has_gpu,
                   const std::optional<Tuning>& tuning) {
  const std::vector<std::string> statements = network.gather(statement_of(problem, input, output, has_gpu));
  Route route;
  together(network, [&] {
    auto fields = fields_of(problem);
    Boxes inputs;
    Boxes outputs;
    bool has_gpus = false;
    for (std::size_t rank = 0; rank < statements.size(); ++rank) {
      std::istringstream words(statements[rank]);
      words.exceptions(std::ios::badbit);
      words.imbue(std::locale::classic());
      for (auto& [name, first] : fields) {
        std::string value;
        words >> value;
        if (rank == 0) first = value;
        if (value == first) continue;
        fail(Status::invalid_argument, "{} is {} on rank 0, but {} on rank {}: give every rank the same problem", name,
             first, value, rank);
      }
      bool its_gpu = false;
      words >> its_gpu;
      has_gpus = has_gpus || its_gpu;
      for (Boxes* boxes : {&inputs, &outputs}) {
        for (Interval& interval : boxes->emplace_back(problem.shape.size())) words >> interval.start >> interval.count;
      }
    }
    route = make_route(problem, std::move(inputs), std::move(outputs), tuning.value_or(Tuning::of(has_gpus)));
  });
  return route;
}

}  // namespace loomfft::mpi
