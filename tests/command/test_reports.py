"""The subcommands that report: devices, explain, emit, selftest, and the command without arguments."""

import re

import pytest


def test_the_version_is_printed(loomfft):
    assert re.fullmatch(r"loomfft \d+\.\d+\.\d+\n", loomfft("--version"))


def test_devices_lists_the_cpu_and_accounts_for_cuda(loomfft):
    listing = loomfft("devices")
    assert re.search(r"^cpu .*GiB$", listing, re.M)
    assert re.search(r"^(cuda:\d|missing cuda)", listing, re.M | re.I)


def test_without_arguments_a_transform_is_checked_and_timed(loomfft):
    report = loomfft()
    error, bound = map(float, re.search(r"error (\S+) .* bound of (\S+)", report).groups())
    assert 0 < error <= bound < 1e-6
    assert float(re.search(r"ran in (\S+) ms", report)[1]) > 0


@pytest.mark.parametrize("where", ["--device=cpu", "--target=sm_90"])
def test_explain_follows_its_options(loomfft, where):
    variants = ["", "--axes 0", "--batch 100", "--precision fp64", "--in-place", "--inverse"]
    texts = {loomfft("explain", "96x250", where, *variant.split()) for variant in variants}
    assert len(texts) == len(variants)
    assert all("250" in text and "scratch" in text.lower() for text in texts)


@pytest.mark.parametrize(
    ("options", "fractions"),
    [
        ("--transposed", [15 / 16]),
        ("--transposed --inverse", [15 / 16]),
        ("", [15 / 16, 15 / 16]),
        ("--pencils --transposed", [3 / 4, 3 / 4]),
    ],
)
def test_explain_counts_the_bytes_that_leave_their_rank(loomfft, options, fractions):
    text = loomfft("explain", "64x64x64", "--precision", "fp64", "--ranks", 16, *options.split())
    assert [int(count) / (16 * 64**3) for count in re.findall(r"exchange \d: (\d+) bytes", text)] == fractions


@pytest.mark.parametrize("where", ["--device=cpu", "--target=sm_90"])
def test_explain_counts_the_bytes_of_a_convolution_with_the_most_elements(loomfft, where):
    shape, taps = ("x".join([extent] * 12) for extent in ("13", "4"))
    text = loomfft("explain", shape, "--filter", taps, "--mode", "full", "--precision", "fp64", where)
    result = 16 * 16**12
    assert result < int(re.search(r"^bytes moved: (\S+)", text, re.MULTILINE)[1]) < 2 * 24 * result
    assert 0 <= int(re.search(r"^scratch bytes: (\S+)", text, re.MULTILINE)[1]) <= 2 * result


def test_explain_plans_an_item_whose_scratch_is_larger_than_any_array(loomfft):
    options = "--batch 1 --filter 100x1024x4x1 --mode causal --precision double-double --target sm_90"
    text = loomfft("explain", "3997x3073x4093x4096", *options.split())
    assert int(re.search(r"^scratch bytes: (\S+)", text, re.MULTILINE)[1]) > 32 * 2**48


def test_explain_refuses_what_ranks_cannot_do(loomfft):
    assert "--ranks" in loomfft.fails("explain", "64x64", "--pencils")
    assert "excludes" in loomfft.fails("explain", "64x64", "--ranks", 2, "--load", "2 * x")
    assert "excludes" in loomfft.fails("explain", "64x64", "--ranks", 2, "--target", "sm_90")
    assert "cannot be transposed" in loomfft.fails("explain", 4096, "--ranks", 2, "--transposed")


def test_explain_tells_kinds_and_formats(loomfft):
    options = "--axes 2 0 --kind real dst3 --input-storage int16 --output-storage bf16 --output-layout split"
    text = loomfft("explain", "6x5x8", "--batch", 7, *options.split(), "--overwrite-input", "--target", "sm_90")
    assert "from real int16, which may be overwritten, to split bf16" in text
    assert "axis 0: batch of 7, strides 240 in and 150 out" in text
    assert "axis 1: DST-III of 6" in text
    assert "axis 2: batch of 5" in text
    assert "axis 3: real DFT of 8" in text
    text = loomfft("explain", "6x8", "--kind", "real", "--in-place", "--inverse", "--precision", "two-float")
    assert "from interleaved fp64 to real fp64" in text
    assert "axis 0: DFT of 6, strides 5 in and 10 out" in text


def test_explain_takes_windows_expressions_and_filters(loomfft):
    variants = [
        "",
        "--length 300",
        "--length 300 --input-window centred",
        "--output-window ends:8",
        "--array w=250:interleaved:fp16 --scalar a=1 --load x*w*a",
        "--store norm(x)",
        "--filter 3x9",
        "--filter 9",
        "--filter 9 --mode valid",
        "--filter 9 --mode valid --correlate",
        "--filter 9 --input-layout real",
        "--filter 126 --kind real --spectrum --mode circular --in-place",
        "--filter none --mode circular --between x*k1",
    ]
    texts = {loomfft("explain", "96x250", "--batch", 5, "--target", "sm_90", *variant.split()) for variant in variants}
    assert len(texts) == len(variants)


def test_an_empty_filter_does_not_mean_a_transform(loomfft):
    assert "give a shape, or none" in loomfft.fails("explain", 64, "--filter", "")


def test_a_short_convolution_is_one_kernel(loomfft):
    options = ["900", "--batch", 64, "--filter", 100, "--mode", "valid", "--store", "norm(x)", "--target", "sm_90"]
    assert "\npasses: 1\n" in loomfft("explain", *options)
    assert loomfft("emit", *options).count("__global__") == 1


def test_emit_takes_kinds_and_formats(loomfft):
    variants = ["", "--kind real", "--kind dct2", "--input-storage fp16", "--precision double-double"]
    sources = {loomfft("emit", 64, "--target", "sm_90", *variant.split()) for variant in variants}
    assert len(sources) == len(variants)


def test_emit_writes_each_targets_language(loomfft):
    for target, word in [
        ("gfx942", "__global__"),
        ("apple", "kernel void"),
        ("vulkan", "#version"),
        ("opencl", "__kernel"),
    ]:
        assert word in loomfft("emit", "1000", "--batch", 64, "--target", target)


def test_emit_writes_headers_with_the_chosen_names_and_sizes(loomfft):
    header = loomfft("emit", 360, "--level", "group", "--dialect", "hlsl", "--threads", 60, "--prefix", "my")
    assert "#define MY_THREADS 60\n" in header
    assert "groupshared" in header
    header = loomfft("emit", 64, "--level", "subgroup", "--subgroup", 32, "--dialect", "cuda", "--precision", "fp64")
    assert "void loom_fft_inverse(double2 x[" in header
    assert "__shfl_sync" in header
    header = loomfft("emit", "--collectives", "--dialect", "opencl", "--threads", 96, "--types", "u64,fp32")
    assert "#define LOOM_GROUP_THREADS 96\n" in header
    assert "ulong loom_group_reduce_add_u64(" in header


def test_emit_prints_the_same_source_each_time_without_a_gpu(loomfft):
    source = loomfft("emit", "1000", "--batch", 64, "--target", "sm_90")
    assert "__global__" in source
    assert source == loomfft("emit", "1000", "--batch", 64, "--target", "sm_90")
    assert "double" in loomfft("emit", "1000", "--precision", "fp64", "--target", "sm_90")


def rows_of(report):
    """Trials and the worst error over its bound, by group and precision."""
    rows = re.findall(r"^(.+?) +(fp32|fp64|two-float|double-double) +(\d+) +0 +\S+ +\S+ +(\S+)$", report, re.M)
    return {(group, precision): (int(trials), float(ratio)) for group, precision, trials, ratio in rows}


def test_selftest_passes_every_group_and_names_the_device(loomfft):
    report = loomfft("selftest", "--device", "cpu")
    rows = rows_of(report)
    for group in ("short", "Bluestein", "four-step", "long Bluestein", "multi-axis", "strided", "in place", "inverse"):
        assert 0 < rows[group, "fp32"][1] <= 1
        assert 0 < rows[group, "fp64"][1] <= 1
    assert "device: cpu, " in report
    assert f"PASSED: {sum(trials for trials, _ in rows.values())} passed, 0 failed, 0 skipped" in report


def test_selftest_takes_every_length_of_a_range(loomfft):
    rows = rows_of(loomfft("selftest", "--lengths", "11:20"))
    assert (rows["smooth lengths", "fp64"][0], rows["other lengths", "fp32"][0]) == (8, 2)


def test_selftest_takes_chosen_kinds_at_every_so_many_lengths(loomfft):
    rows = rows_of(loomfft("selftest", "--lengths", "1:20", "--step", "8", "--kind", "c2r,dct1"))
    counts = {group: trials for (group, precision), (trials, _) in rows.items() if precision == "fp32"}
    assert counts == {"c2r, smooth lengths": 2, "c2r, other lengths": 1, "dct1, smooth lengths": 2}


def test_selftest_does_not_pass_when_nothing_fits(loomfft):
    result = loomfft.run("selftest", "--lengths", f"{2**40}:{2**40}", text=True)
    assert result.returncode == 1
    assert "FAILED: 0 passed, 0 failed, 2 skipped" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("transform", "transform"),
        ("--device abacus", "abacus"),
        ("explain", "SHAPE is required"),
        ("explain 0", "not a shape"),
        ("explain 64x", "not a shape"),
        ("explain 1e3", "not a shape"),
        ("explain 1879048192x1879048192x1879048192", "beyond any memory"),
        ("explain 64 --axes 1", "axis 1 is out of range"),
        ("explain 64 --batch 0", "--batch"),
        ("explain 64 --precision fp8", "fp64"),
        ("explain 64 --target z80", "z80"),
        ("explain 64 --target sm_90 --device cpu", "give one of them"),
        ("emit 8x8 --level group --dialect glsl", "one axis"),
        ("emit 1000 --level thread --dialect glsl", "does not fit"),
        ("emit 64 --level group --dialect cuda --precision two-float", "a header takes fp32 or fp64"),
        ("emit 64 --level group --dialect cuda --kind dct2", "--kind excludes --dialect"),
        ("explain 64 --output-storage int8", "--output-storage"),
        ("explain 64 --intermediate-storage fp16 --precision fp64", "compute in fp32"),
        ("explain 64 --mode same", "--mode requires --filter"),
        ("explain 64 --filter 3 --inverse", "excludes"),
        ("explain 64 --filter 3:complex", "'complex' in 3:complex is no layout or storage"),
        ("explain 64 --array w=w.npy", "not a shape"),
        ("emit 64 --target sm_90 --load x+", "column 3"),
        ("emit 64 --device cpu", "--target sm_90"),
        ("selftest --lengths 9:3", "--lengths 1:4096"),
        ("selftest --lengths 1:9 --kind dct5", "a kind is 'dct5'"),
        ("selftest --lengths 1:9 --step 0", "give at least 1"),
        ("selftest --kind r2c", "only a range of lengths or the long list"),
        ("selftest --lengths 1:9999999999", "at most a million"),
        ("bench fast", "pow2"),
        ("bench --part 3/2", "--part 2/8"),
        ("bench --shape 8 --part 2/2", "nothing to time"),
        ("bench --shape 1024x1024 --mib 1", "--mib 8"),
        ("bench --mib 1000000000000", "ask for less"),
        ("bench --json none/results.json", "cannot write"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cause(loomfft, arguments, cause):
    assert cause in loomfft.fails(*arguments.split())
