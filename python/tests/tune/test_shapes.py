import gzip
import io
import json
import sys
import tracemalloc

import pytest

from origami.tune.workload import trace
from origami.tune.workload.text_log import read_text_log

HEADER = "file,m,n,k,batch,trans_a,trans_b,a_type,b_type,d_type,calls"
BENCH = (
    "hipblaslt-bench --api_method c -m 640 -n 40 -k 256 --lda 256 --alpha -1.000000 --transA T --transB N "
    "--batch_count 2 --bias_vector --a_type f8_r --b_type bf8_r --c_type f32_r --d_type bf16_r --solution_index 7"
)
PROFILE = (
    "- { function: matmul, M: 96, N: 24, K: 192, lda: 96, transA: N, transB: T, batch_count: 1, a_type: f16_r, "
    "b_type: f16_r, c_type: f16_r, d_type: f32_r, flush: false, call_count: 30 }"
)
LOGS = {
    "hipblaslt bench": ([BENCH, BENCH.replace("index 7", "index 8")], ["640,40,256,2,T,N,f8,bf8,bf16,2"]),
    "hipblaslt grouped": (
        ["hipblaslt-bench --grouped_gemm -m 8 -n 16 -k 32 -m 24 -n 16 -k 32 --transA T --transB N -r f16_r"],
        ["8,16,32,1,T,N,f16,f16,f16,1", "24,16,32,1,T,N,f16,f16,f16,1"],
    ),
    "hipblaslt profile": ([PROFILE, PROFILE.replace(": 30", ": 12")], ["96,24,192,1,N,T,f16,f16,f32,42"]),
    "rocblas bench": (
        [
            "./rocblas-bench -f gemm -r f32_c --transposeA C --transposeB N -m 52 -n 26 -k 13 --beta 0",
            "rocblas_sgemm,T,N,52,26,13,1,0x7f00,52",
            "rocblas-bench -f gemv -r f32_r --transposeA N -m 900 -n 300",
            "rocblas-bench -f gemmt -r f32_r --uplo U --transposeA N --transposeB N -n 30 -k 20",
            "rocblas-bench -f gemm_batched_ex --transposeA N --transposeB N -m 8 -n 9 -k 7 --a_type i8_r "
            "--b_type i8_r --d_type i32_r --batch_count 14",
        ],
        ["52,26,13,1,T,N,c32,c32,c32,1", "8,9,7,14,N,N,i8,i8,i32,1"],
    ),
    "rocblas profile": (
        [
            """- { rocblas_function: "rocblas_hgemm", transA: 'T', transB: 'N', M: 6, N: 7, K: 8, call_count: 9 }""",
            """- { rocblas_function: "rocblas_sgemv", transA: 'N', M: 900, N: 300, call_count: 5 }""",
        ],
        ["6,7,8,1,T,N,f16,f16,f16,9"],
    ),
    "tunableop": (
        [
            "Validator,GCN_ARCH_NAME,gfx942:sramecc+:xnack-",
            "GemmTunableOp_tf32_NT,nt_38_11_20,1219,0.03",
            "Finding fastest for GemmTunableOp_float_NT(nt_38_11_20) out of 300 candidates",
            f"GemmAndBiasTunableOp_float_NT,nt_38_11_20_ld_38_11_38,Default,0.03,BLAS_PARAMS: {PROFILE}",
            "GemmStridedBatchedTunableOp_Half_TN,tn_32_19_8_B_24_ld_8_8_32",
            "ScaledGemmTunableOp_Float8_e5m2fnuz_Float8_e4m3fnuz_BFloat16_TN,tn_9_2_3_ld_3_3_9_rw_1_bias_None",
        ],
        ["38,11,20,1,N,T,f32,f32,f32,2", "32,19,8,24,T,N,f16,f16,f16,1", "9,2,3,1,T,N,f8_fnuz,bf8_fnuz,bf16,1"],
    ),
    "aiter": (
        ["M,N,K,bias,dtype,outdtype", " 5,\t37 ,24,False,torch.float16,torch.float32"],
        ["37,5,24,1,T,N,f16,f16,f32,1"],
    ),
    "aiter with semicolons": (
        ['"B";"N";"K";"q_dtype_w";"us";"M"', '4;21;64;"torch.int8";1,5;12'],
        ["21,12,64,4,T,N,i8,i8,bf16,1"],
    ),
    "workload": ([HEADER, "a.log,6,7,8,2,N,T,f16,f16,f32,9"], ["6,7,8,2,N,T,f16,f16,f32,9"]),
}


@pytest.fixture
def read_shapes(run_tune, tmp_path):
    """Runs `shapes` on `content`. The result also has `rows`, without the header and the file column."""

    def read(content, *arguments, name="input.log"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        result = run_tune("shapes", path, *arguments)
        assert result.stdout == "" or result.stdout.startswith(HEADER + "\n")
        result.rows = [row.removeprefix(f"{name},") for row in result.stdout.splitlines()[1:]]
        return result

    return read


def make_event(name, dims, strides, types, concrete_inputs=()):
    arguments = {"Input Dims": dims, "Input Strides": strides, "Input type": types, "Concrete Inputs": concrete_inputs}
    return {"cat": "cpu_op", "name": name, "args": arguments}


LINEAR_EVENT = make_event("aten::mm", [[3, 5], [5, 7]], [[5, 1], [1, 5]], ["c10::BFloat16"] * 2)


@pytest.mark.parametrize("format_name", LOGS)
@pytest.mark.parametrize(
    ("prefix", "separator"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r"), ("", "\n\nGemm, a, b\n")]
)
def test_logs_give_the_same_rows_with_any_line_ending_and_unrelated_lines(read_shapes, format_name, prefix, separator):
    lines, expected_rows = LOGS[format_name]
    result = read_shapes(prefix + separator.join(lines))
    assert (result.status, result.rows) == (0, expected_rows)


def test_prefixes_are_ignored_and_unrelated_lines_are_counted(read_shapes):
    lines = ['{"level": "info"}', f"[rank0]: 50%|###\r{BENCH.replace(' ', '  ')}", "hipblaslt-bench --help", "done"]
    result = read_shapes("\n".join(lines))
    assert (result.status, result.rows) == (0, ["640,40,256,2,T,N,f8,bf8,bf16,1"])
    assert "skipped 3 unrelated" in result.stderr


def test_lines_with_equally_many_fields_in_another_order_stay_distinct(read_shapes):
    reordered = BENCH.replace("-m 640 -n 40", "-n 640 -m 40")
    result = read_shapes("\n".join([BENCH, reordered, BENCH]))
    assert result.rows == ["640,40,256,2,T,N,f8,bf8,bf16,2", "40,640,256,2,T,N,f8,bf8,bf16,1"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (BENCH.replace("-n 40", "-n forty"), "n is 'forty'"),
        (BENCH.replace("-k 256", ""), "k is missing"),
        (BENCH.replace("-k 256", "-k 99999999999999"), "exceeds the limit"),
        (BENCH.replace("--transA T", "--transA X"), "transA is 'X'"),
        (BENCH.replace("bf8_r", "q5_r"), "b_type is 'q5_r'"),
        (BENCH[:60] + " " + BENCH, "interleaved"),
        (PROFILE[:-3], "truncated"),
        ("rocblas-bench -f gemm_batched -r f32_r -m 1 -n 2 -k 3", "batch_count is missing"),
        ("GemmTunableOp_Half_NN,nn_17_64", "key is 'nn_17_64'"),
        ("GemmTunableOp_Half_NN,nn_17_64_x", "key is 'nn_17_64_x'"),
        ("5,37", "K is ''"),
        ("5,37,8.192,torch.float16", "K is '8.192'"),
    ],
)
def test_malformed_entry_gets_its_line_number_and_the_rest_is_kept(read_shapes, line, message):
    result = read_shapes(f"M,N,K,dtype\n10%\r20%\n{line}\n{BENCH}\n")
    assert (result.status, len(result.rows)) == (1, 1)
    assert "input.log, line 3: " in result.stderr
    assert message in result.stderr


def test_file_name_or_option_gives_the_type_of_an_aiter_file(read_shapes):
    content = "gfx,M,N,K\ngfx942,1,2,3\ngfx950,1,2,3\n"
    rows = read_shapes(content, name="a8w8_blockscale_tuned_gemm.csv").rows
    assert rows == ["2,1,3,1,T,N,f8_fnuz,f8_fnuz,bf16,1", "2,1,3,1,T,N,f8,f8,bf16,1"]
    assert read_shapes(content, "--type", "fp16").rows == ["2,1,3,1,T,N,f16,f16,f16,2"]
    assert "pass --type" in read_shapes(content).stderr


def test_memory_does_not_grow_with_the_line_count():
    def measure_peak(line_count):
        tracemalloc.start()
        workload = read_text_log((f"{BENCH}{index}\n" for index in range(line_count)), "", None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert workload.calls.total() == line_count
        return peak

    assert measure_peak(5000) < measure_peak(50) + 20_000


@pytest.mark.parametrize("indent", [None, 1])
def test_trace_counts_each_gemm_event_across_chunks(read_shapes, monkeypatch, indent):
    monkeypatch.setattr(trace, "_CHUNK_SIZE", 37)
    f8_types = ["c10::Float8_e5m2", "c10::Float8_e4m3fn"]
    events = [
        LINEAR_EVENT | {"name": "aten::linear"},
        LINEAR_EVENT | {"cat": "kernel"},
        LINEAR_EVENT,
        make_event("aten::addmm", [[7], [3, 5], [5, 7]], [[1], [5, 1], [1, 5]], ["c10::BFloat16"] * 3),
        make_event("aten::bmm", [[2, 3, 5], [2, 5, 7]], [[15, 1, 3], [35, 7, 1]], ["float"] * 2),
        make_event("aten::_scaled_mm", [[3, 5], [5, 7]], [[5, 1], [1, 5]], f8_types, [""] * 6 + ["5"]),
        make_event("aten::mm", [[3, 5], [5, 7], [3, 7]], [[5, 1], [7, 1], [1, 3]], ["double"] * 3),
    ]
    result = read_shapes(json.dumps({"schemaVersion": 1, "traceEvents": events}, indent=indent))
    assert result.rows == [
        "7,3,5,1,T,N,bf16,bf16,bf16,2",
        "7,3,5,2,N,T,f32,f32,f32,1",
        "7,3,5,1,T,N,f8,bf8,f16,1",
        "3,7,5,1,T,T,f64,f64,f64,1",
    ]


def test_trace_errors_get_line_numbers(read_shapes, monkeypatch):
    monkeypatch.setattr(trace, "_CHUNK_SIZE", 37)
    events = [json.dumps(event) for event in (LINEAR_EVENT, LINEAR_EVENT | {"args": {}}, LINEAR_EVENT)]
    result = read_shapes('{"traceEvents": [\n' + ",\n".join(events)[:-9])
    assert (result.status, len(result.rows)) == (1, 1)
    assert "line 3: aten::mm has no 'Input Dims'; profile with record_shapes=True" in result.stderr
    assert "line 4: the trace is truncated" in result.stderr


def test_gzip_and_standard_input(read_shapes, run_tune, monkeypatch):
    assert len(read_shapes(gzip.compress(BENCH.encode()), name="input.log.gz").rows) == 1
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(BENCH.encode())))
    assert "\nstdin,640,40," in run_tune("shapes", "-").stdout


def test_unusable_input_leaves_the_output_file_intact(read_shapes, tmp_path):
    output = tmp_path / "workload.csv"
    output.write_text("earlier")
    assert "no GEMM found" in read_shapes("nothing here", "-o", output).stderr
    assert "UTF-16" in read_shapes(BENCH.encode("utf-16"), "-o", output).stderr
    assert output.read_text() == "earlier"
    assert "is also an input" in read_shapes(BENCH, "-o", tmp_path / "input.log").stderr


def test_file_name_stays_text_in_the_csv(read_shapes):
    assert read_shapes(BENCH, name="=a,b.log").rows[0].startswith('"./=a,b.log",640')


def list_weights(result):
    return {
        tuple(int(cells[index]) for index in (1, 3, 10))
        for cells in (row.split(",") for row in result.stdout.split()[1:])
    }


def test_dense_model_is_partitioned_by_tensor_parallelism(run_tune, write_model):
    result = run_tune("shapes", write_model("llama", head_dim=None), "--tokens", 7, "--tp", 16)
    assert list_weights(result) == {
        (512, 4096, 32),
        (4096, 256, 32),
        (1792, 4096, 32),
        (4096, 896, 32),
        (8016, 4096, 1),
    }
    assert "llama.json,512,7,4096,1,T,N,bf16,bf16,bf16,32" in result.stdout


def test_latent_attention_model_has_dense_shared_and_routed_layers(run_tune, write_model):
    result = run_tune("shapes", write_model("deepseek_v3"), "--tokens", 64, "--tp", 8)
    attention = {(2112, 7168, 61), (3072, 1536, 61), (4096, 512, 61), (7168, 2048, 61)}
    mlp = {(4608, 7168, 3), (7168, 2304, 3), (512, 7168, 58), (7168, 256, 58), (256, 7168, 58)}
    assert list_weights(result) == attention | mlp | {(16160, 7168, 1)}
    assert ",512,2,7168,256,T,N,f8,f8,bf16,58" in result.stdout
    assert ",16160,64,7168,1,T,N,bf16,bf16,bf16,1" in result.stdout


def test_nested_config_uses_the_language_model(read_shapes, write_model):
    text_config = json.loads(write_model("mixtral", model_type="llama4_text", interleave_moe_layer_step=2).read_text())
    text_config["intermediate_size_mlp"] = 1000
    result = read_shapes(json.dumps({"text_config": text_config, "vision_config": {"hidden_size": 1}}), "--tokens", 1)
    assert {(2000, 4096, 16), (28672, 4096, 16), (6144, 4096, 32)} <= list_weights(result)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"hidden_size": None}, "no hidden_size"),
        ({"hidden_size": "4096"}, "hidden_size is '4096'"),
        ({"num_attention_heads": 30}, "num_attention_heads 30 is not divisible by --tp 4"),
        ({"num_experts_per_tok": 9}, "exceeds the expert count 8"),
        ({"quantization_config": {"quant_method": "hqq"}}, "'hqq' is not supported; pass --type"),
    ],
)
def test_bad_model_config_names_the_field(run_tune, write_model, fields, message):
    result = run_tune("shapes", write_model("mixtral", **fields), "--tp", 4)
    assert (result.status, result.stdout) == (1, "")
    assert message in result.stderr
