// FFTW's MPI transform as an entrant.
#include <fftw3-mpi.h>

#include "mpi/bench/entrant.hpp"

namespace loomfft::mpi_bench {

Entrant fftw_entrant(const Job& job) {
  fftw_mpi_init();
  const std::vector<std::ptrdiff_t> shape(job.shape.begin(), job.shape.end());
  const int rank = static_cast<int>(shape.size());
  std::array<std::ptrdiff_t, 2> starts{};
  std::array<std::ptrdiff_t, 2> counts{};
  const std::ptrdiff_t room = fftw_mpi_local_size_transposed(rank, shape.data(), MPI_COMM_WORLD, counts.data(),
                                                             starts.data(), &counts[1], &starts[1]);
  const auto slab = [&](int axis) {
    loom::mpi::Box box{std::vector<std::int64_t>(rank), job.shape};
    box.start[axis] = starts[axis];
    box.count[axis] = counts[axis];
    return box;
  };
  Entrant entrant{fftw_version, slab(0), slab(job.is_transposed ? 1 : 0)};
  entrant.allocate(loom::Device("cpu"), room, job.is_in_place);
  fftw_plan made = fftw_mpi_plan_dft(rank, shape.data(), static_cast<fftw_complex*>(entrant.from->handle()),
                                     static_cast<fftw_complex*>(entrant.to->handle()), MPI_COMM_WORLD, FFTW_FORWARD,
                                     FFTW_MEASURE | (job.is_transposed ? FFTW_MPI_TRANSPOSED_OUT : 0));
  if (made == nullptr) throw std::runtime_error("FFTW has no plan for this shape");
  entrant.run = [plan = std::shared_ptr<fftw_plan_s>(made, fftw_destroy_plan)] { fftw_execute(plan.get()); };
  return entrant;
}

}  // namespace loomfft::mpi_bench
