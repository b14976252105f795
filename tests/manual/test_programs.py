"""The manual's C, C++, Objective-C and kernel examples compile, and their contexts find the results right."""

import programs
import pytest
from building import attempt, built, found, go_without, has, run

LACKS_A_DEVICE = 77


def output_on_driver(program, **variables):
    result = attempt(program, folder=program.parent, **variables)
    if result.returncode == LACKS_A_DEVICE:
        go_without(f"driver for {program.name}")
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_the_examples_for_any_device_give_the_direct_sums(tmp_path):
    assert run(programs.any_device(tmp_path), folder=tmp_path).endswith("right\n")


def test_the_vulkan_recipe_transforms_with_no_word_from_the_validation_layers(tmp_path):
    layers = {
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
    }
    output = output_on_driver(programs.vulkan(tmp_path), **layers)
    assert output.endswith("right\n")
    assert "Validation" not in output


def test_the_opencl_recipe_transforms(tmp_path):
    assert output_on_driver(programs.opencl(tmp_path)).endswith("right\n")


def test_the_hip_recipe_launches_on_the_callers_arrays_in_the_callers_stream(tmp_path):
    output = run(programs.hip(tmp_path), folder=tmp_path, LOOMFFT_HIPRTC=found("LOOMFFT_RECENT_HIPRTC"))
    assert output.endswith("right\n")


def test_the_mpi_example_is_right_on_each_of_three_ranks(tmp_path):
    start = (found("MPIEXEC_EXECUTABLE"), "--oversubscribe", "--allow-run-as-root", "-n", "3")
    assert run(*start, programs.mpi(tmp_path), folder=tmp_path).split().count("right") == 3


def test_the_metal_recipe_transforms_on_the_mock(tmp_path):
    assert run(built("tests/manual/manual_metal"), programs.metal(tmp_path), folder=tmp_path) == "right\n"


@pytest.mark.parametrize("make", [programs.cuda, programs.cuda_kernel])
def test_the_cuda_examples_compile_and_are_right_where_there_is_a_gpu(make, tmp_path):
    if not has("CUDA_cudart_LIBRARY"):
        pytest.skip("there is no CUDA toolkit")
    result = attempt(make(tmp_path), folder=tmp_path)
    if result.returncode == LACKS_A_DEVICE:
        pytest.skip("compiled, but there is no NVIDIA GPU to run it")
    assert (result.returncode, result.stdout) == (0, "right\n")


def test_the_shader_compiles_with_the_header_that_its_page_emits(tmp_path):
    emit = programs.block_for("EXAMPLE docs/headers.md: > fft.glsl")
    run("bash", "-c", f'loomfft() {{ "$0" "$@"; }}; {emit.text}', built("loomfft"), folder=tmp_path)
    run(found("LOOMFFT_GLSLANG"), "-V", "-I.", programs.source("shader.comp", tmp_path), folder=tmp_path)
    assert (tmp_path / "comp.spv").read_bytes().startswith(b"\x03\x02\x23\x07")  # SPIR-V
