/* Finds the frequency of a tone, through the C interface, on the best device. */
#include <complex.h>
#include <loomfft.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { length = 1000, frequency = 50 };

static void check(loom_status status) {
  if (status == LOOM_SUCCESS) return;
  fprintf(stderr, "%s\n", loom_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  static double complex signal[length];
  static double complex spectrum[length];
  const double turn = 2 * acos(-1);
  for (int j = 0; j < length; ++j) signal[j] = cexp(I * turn * (frequency * j % length) / length);

  loom_device* device = NULL;
  loom_plan* plan = NULL;
  void* input = NULL;
  void* output = NULL;
  const int64_t shape[] = {length};
  check(loom_device_open(NULL, &device));
  check(loom_buffer_allocate(device, sizeof signal, &input));
  check(loom_buffer_allocate(device, sizeof spectrum, &output));
  check(loom_buffer_upload(device, input, 0, signal, sizeof signal, NULL));

  check(loom_plan_create_dft(device, 1, shape, LOOM_FP64, LOOM_FORWARD, &plan));
  check(loom_plan_execute(plan, input, output, NULL));

  check(loom_buffer_download(device, output, 0, spectrum, sizeof spectrum, NULL));
  loom_plan_release(plan);
  loom_buffer_free(device, input);
  loom_buffer_free(device, output);
  loom_device_release(device);

  /* The whole tone lies in one bin. */
  double error = 0;
  for (int k = 0; k < length; ++k) error += cabs(spectrum[k] - (k == frequency ? length : 0));
  printf("bin %d holds %.3f; the errors of all bins sum to %.1e\n", frequency, creal(spectrum[frequency]), error);
  return error < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
