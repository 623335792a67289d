import gzip
import subprocess

import pytest

HEADER = "arch,cus,family,pool,m,n,k,trans_a,a_type,d_type,mt_m,mt_n,mt_k,wgm,time_us"
ROWS = [
    "gfx942,304,tensile,a,4096,2048,1024,T,f16,f16,256,128,64,-8,51.5",
    "sm_90,132,triton,b,512,512,8192,N,bf16,f32,64,64,128,8,",
]
CLEAN = "\n".join([HEADER, *ROWS, ""])
ONE_ROW = {"arch": "gfx942", "m": 1024, "n": 512, "k": 16384, "a_type": "bf16", "mt_m": 128, "mt_n": 128, "mt_k": 64}


def format_row(**changes):
    row = ONE_ROW | changes
    return ",".join(row) + "\n" + ",".join(map(str, row.values())) + "\n"


@pytest.fixture
def predict_times(origami):
    return origami.predict_times


def test_rows_come_back_in_order_with_one_more_column(origami):
    lines = origami("predict", "-", input=CLEAN).stdout.splitlines()
    assert [line.rpartition(",")[0] for line in lines] == [HEADER, *ROWS]
    assert lines[0].endswith(",predicted_us")
    assert all(1 < float(line.rpartition(",")[2]) < 1000 for line in lines[1:])


def test_predicting_again_replaces_the_column(origami):
    once = origami("predict", "-", input=CLEAN).stdout
    assert origami("predict", "-", input=once).stdout == once


def test_a_kernel_that_cannot_run_has_no_time(predict_times):
    assert predict_times(format_row(mt_k=1024)) == [None]


def test_what_blank_cells_mean(predict_times):
    assert (
        predict_times(format_row(mt_k="")) == predict_times(format_row(mt_k=64)) != predict_times(format_row(mt_k=32))
    )
    assert (
        predict_times(format_row(family=""))
        == predict_times(format_row(family="generic"))
        == predict_times(format_row(family="our-own"))
    )
    assert predict_times(format_row(cus="")) == predict_times(format_row(cus=304))
    assert predict_times(format_row(family="tensile-streamk")) != predict_times(
        format_row(family="tensile-streamk", split_k=1)
    )


def test_an_unknown_family_is_noted_once(origami):
    assert origami("predict", "-", input=CLEAN).stderr == ""
    (note,) = origami(
        "predict", "-", input=CLEAN.replace("tensile", "tensil").replace("triton", "x")
    ).stderr.splitlines()
    assert "'tensil' is unknown" in note


def test_arch_and_cus_name_the_product_unless_gpu_does(predict_times):
    assert (
        predict_times(format_row(cus=80))
        == predict_times(format_row(), "--gpu", "mi308x")
        != predict_times(format_row())
    )


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param("\ufeff" + CLEAN, id="byte-order mark"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="Windows line ends"),
        pytest.param(CLEAN.replace("\n", "\r"), id="old Mac line ends"),
        pytest.param(CLEAN.rstrip(), id="no last line end"),
        pytest.param(CLEAN.replace(",", ";").replace("51.5", "51,5"), id="semicolons"),
        pytest.param(CLEAN.replace(",", "\t"), id="tabs"),
        pytest.param(CLEAN.replace(",", " , "), id="spaces"),
        pytest.param(CLEAN.upper(), id="upper case"),
        pytest.param(CLEAN.lower(), id="lower case"),
        pytest.param(CLEAN.replace("mt_", "MT "), id="spaces in names"),
        pytest.param("".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.split()), id="column order"),
        pytest.param("".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()), id="quotes"),
        pytest.param("\n" + CLEAN.replace("\n", "\n\n,,,,\n"), id="blank rows"),
        pytest.param("Our sweep,,,\n" + CLEAN, id="title"),
        pytest.param("Our sweep, January, MI300X\n\nTimed; cold, 3 runs\n" + CLEAN, id="titles with commas"),
        pytest.param('Sweep of m, n, k for 5" tiles\n' + CLEAN, id="a title that names columns"),
        pytest.param("sep=;\n" + CLEAN.replace(",", ";"), id="Excel's separator line"),
        pytest.param(CLEAN.replace("\n", ",\n"), id="trailing commas"),
        pytest.param(CLEAN.replace("4096", "4096.0").replace("8,\n", "8,NaN\n"), id="pandas"),
        pytest.param(CLEAN.replace("4096", f"{4096:.18e}").replace("2048", f"{2048:f}"), id="NumPy"),
        pytest.param(CLEAN.replace("4096", "4.096E+03"), id="an exponent with every digit"),
        pytest.param(CLEAN.replace("bf16", "bfloat16").replace(",f16,f16", ",half,fp16"), id="type names"),
        pytest.param(CLEAN.replace("bf16", "torch.bfloat16").replace("f32", "float32"), id="torch types"),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(predict_times, saved):
    assert predict_times(saved) == predict_times(CLEAN)


def test_a_gzipped_file_reads_as_a_plain_one(origami, tmp_path):
    path = tmp_path / "rows.csv.gz"
    path.write_bytes(gzip.compress(CLEAN.encode()))
    assert origami("predict", path).stdout == origami("predict", "-", input=CLEAN).stdout
    path.write_bytes(path.read_bytes()[:-12])
    assert "rows.csv.gz: the gzip data is truncated" in origami.get_error("predict", path)


@pytest.mark.parametrize(
    ("alias", "column", "value"),
    [
        ("B", "batch", 64),
        ("BLOCK_K", "mt_k", 16),
        ("BLOCK_SIZE_K", "mt_k", 16),
        ("GROUP_M", "wgm", 1),
        ("NUM_KSPLIT", "split_k", 4),
        ("splitK", "split_k", 4),
        ("compute_type", "mi_type", "xf32"),
        ("cu_num", "cus", 80),
        ("outdtype", "d_type", "f16"),
    ],
)
def test_a_column_is_read_under_its_alias(origami, alias, column, value):
    row = {"gfx": "gfx942", "M": 8192, "N": 8192, "K": 4096, "dtype": "f32", "BLOCK_M": 64, "BLOCK_N": 64}
    expected = origami.predict_times([row | {column: value}])
    assert origami.predict_times([row | {alias: value}]) == expected != origami.predict_times([row])


def test_two_columns_for_one_field_must_agree(origami, predict_times):
    assert predict_times(format_row(BLOCK_K=64)) == predict_times(format_row())
    error = origami.get_error("predict", "-", input=format_row(BLOCK_K=32))
    assert "('BLOCK_K'): '32' differs from '64' in column 8" in error


def test_columns_that_are_not_read_are_named(origami):
    text = format_row(kernel_name="x", tflops=3)
    assert origami("predict", "-", input=text).stderr.endswith("not read: 'kernel_name', 'tflops'\n")
    assert "not read: 'arch', " in origami("predict", "-", "--gpu", "h200", input=text).stderr


def test_the_gpu_column_takes_precedence_over_arch(predict_times):
    assert predict_times(format_row(gpu="mi308x")) == predict_times(format_row(), "--gpu", "mi308x")
    assert predict_times(format_row(gpu="")) == predict_times(format_row())


def test_options_supply_missing_columns_and_empty_cells(predict_times):
    assert predict_times(format_row(), "--batch", 9) == predict_times(format_row(batch=9))
    assert predict_times(format_row(batch=""), "--batch", 9) == predict_times(format_row(batch=9))
    assert predict_times(format_row(batch=1), "--batch", 9) == predict_times(format_row())


def test_row_major_rows_are_transposed_and_default_to_triton(predict_times):
    row_major = predict_times(format_row(m=48, n=8192, mt_m=16), "--row-major")
    assert row_major == predict_times(format_row(m=8192, n=48, mt_n=16, family="triton"))
    assert predict_times(format_row(mt_m=96), "--row-major") == [None]
    assert predict_times(format_row(mt_m=96, family="ck"), "--row-major") != [None]


def test_a_lone_dtype_is_the_type_of_the_inputs(predict_times):
    assert predict_times(format_row().replace("a_type", "dtype")) == predict_times(format_row())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "standard input: the file is empty"),
        (HEADER + "\n", "a header but no rows"),
        (CLEAN.replace(",k,", ",kk,"), "line 1: the header has no column k"),
        (CLEAN.replace("arch", "chip"), "name the GPU with --gpu"),
        (CLEAN.replace("pool", "M"), "line 1, column 5 ('m'): column 4 ('M') also gives m"),
        (CLEAN.replace("8192", "8k"), "line 3, column 7 ('k'): '8k' is not a whole number"),
        (CLEAN.replace("8192", "8.192"), "'8.192' is not a whole number"),
        (CLEAN.replace("8192", "8.000"), "'8.000' is not a whole number"),
        (CLEAN.replace("8192", "8.19E+03"), "'8.19E+03' is not a whole number"),
        (CLEAN.replace("8192", "8.1925e3"), "'8.1925e3' is not a whole number"),
        (CLEAN.replace("51.5", '"1,234"'), "column 15 ('time_us'): '1,234' is ambiguous"),
        ("x,y,z\n1,2,3\n", "no header line names a known column"),
        (CLEAN.replace("8192", "-1"), "'-1' is not a whole number"),
        (CLEAN.replace("8192", "9" * 30), "is too large"),
        (CLEAN.replace("8192", str(2**50)), "line 3: problem.size.k is 1125899906842624"),
        (CLEAN.replace("8192", ""), "line 3, column 7 ('k'): a value is required"),
        (CLEAN.replace("256", "0"), "line 2, column 11 ('mt_m'): '0' is not"),
        (CLEAN.replace("bf16", "f17"), "line 3, column 9 ('a_type'): 'f17' is not a data type"),
        (CLEAN.replace("sm_90", "gfx1"), "line 3, column 1 ('arch'): 'gfx1' is not a known GPU"),
        (CLEAN.replace(",T,", ",X,"), "'X' is neither T nor N"),
        (CLEAN.replace("51.5", "51,5"), "line 2: the row has 16 cells, but the header has 15"),
        (CLEAN[:-20], "line 3: the row has"),
        (CLEAN.replace(",a,", ',"a,'), "line 2, column 4 ('pool'): a quote is never closed"),
        pytest.param(CLEAN + "x" * 2**21, "line 4: the line is longer than 1 MiB", id="endless line"),
    ],
)
def test_a_malformed_file_is_an_error_with_its_location_and_cause(origami, text, message):
    assert message in origami.get_error("predict", "-", input=text)


def test_a_file_that_cannot_be_read_is_named(origami, tmp_path):
    utf16 = tmp_path / "utf16.csv"
    utf16.write_text(CLEAN, encoding="utf-16")
    assert "utf16.csv, line 1: this is UTF-16" in origami.get_error("predict", utf16)
    assert "missing.csv: No such file" in origami.get_error("predict", tmp_path / "missing.csv")
    assert "Is a directory" in origami.get_error("predict", tmp_path)


@pytest.mark.parametrize("cell", ["-1.5e-05", "+3", "-1,5E+07", "-1.234,5", "-12%", "-inf", "-", "007", "1e5"])
def test_a_copied_number_is_unchanged(origami, cell):
    assert origami.get_rows("predict", "-", input=format_row(note=f'"{cell}"'))[0]["note"] == cell


@pytest.mark.parametrize(
    ("name", "written"),
    [('a, "b"\nc', 'a, "b"\nc'), ("größe", "größe"), ("=1+1", "'=1+1"), ("-2+3", "'-2+3"), ("@x", "'@x")],
)
def test_names_stay_text(origami, name, written):
    text = format_row(pool='"' + name.replace('"', '""') + '"')
    assert origami.get_rows("predict", "-", input=text)[0]["pool"] == written


def test_a_full_disk_is_an_error(origami):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [origami.path, "predict", "-"], input=CLEAN, text=True, stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert result.returncode == 1
    assert "No space left" in result.stderr
