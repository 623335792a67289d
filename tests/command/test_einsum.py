import pytest

SELECT = ["select", "--gpu", "mi300x", "--type", "bf16"]
TILE = ["--tile", "128x128x64"]


def make_arguments(equation, extents, *more):
    return [*SELECT, "--einsum", equation, "--extents", extents, *more]


def get_permuted_tensors(answer):
    return [name for name, tensor in answer["contraction"]["tensors"].items() if tensor["needs_permutation"]]


def test_a_contraction_that_folds_gets_the_answer_of_its_gemm(origami):
    answer = origami.get_json(*make_arguments("kab,kc->abc", "a=64,b=64,c=2048,k=1024"))
    assert get_permuted_tensors(answer) == []
    assert answer.pop("contraction")["modes"] == {"m": "ab", "n": "c", "k": "k", "batch": ""}
    assert answer == origami.get_json(*SELECT, "-m", 4096, "-n", 2048, "-k", 1024)


def test_a_permutation_is_named_and_counted(origami):
    arguments = make_arguments("kla,lkc->ac", "a=4096,c=512,k=64,l=64", *TILE)
    answer = origami.get_json(*arguments)
    details = answer["contraction"]
    assert get_permuted_tensors(answer) == ["B"]
    assert answer["predicted_us"] > details["gemm_us"]
    assert answer["predicted_us"] == pytest.approx(details["gemm_us"] + details["tensors"]["B"]["permutation_us"])
    assert "B       needs a permutation (copy klc, 4194304 bytes" in origami(*arguments).stdout


def test_strides_decide_whether_it_folds(origami):
    arguments = make_arguments("ak,kc->ac", "a=100,c=64,k=64", *TILE)
    assert (
        origami.get_json(*arguments, "--a-strides", "1,128")["contraction"]["tensors"]["A"]["leading_dimension"] == 128
    )
    assert get_permuted_tensors(origami.get_json(*arguments, "--a-strides", "2,200")) == ["A"]


def test_row_major_tensors_suit_a_row_major_kernel(origami):
    answer = origami.get_json(*make_arguments("zak,zkc->zac", "z=8,a=256,c=512,k=64", "--row-major", *TILE))
    assert [answer[key] for key in ("m", "n", "k", "batch", "trans_a", "trans_b")] == [256, 512, 64, 8, "T", "T"]
    assert get_permuted_tensors(answer) == []


@pytest.mark.parametrize(
    "typed",
    [
        ["ak, kc -> ac", "a = 64, c=32, k=16"],
        ["ak,kc", "a=64", "c=32", "k=16"],
        ["ak,kc->ac", "a=64,c=32,", "--extents", "k=16,z=1"],
    ],
)
def test_it_reads_what_people_type(origami, typed):
    clean = origami.get_json(*make_arguments("ak,kc->ac", "a=64,c=32,k=16", *TILE))
    assert origami.get_json(*make_arguments(*typed, *TILE)) == clean


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (make_arguments("ak,kc->ac", "a=1,k=2"), "mode 'c' is given no extent"),
        (make_arguments("ak,kc-", "a=1,k=2,c=3"), "see character 6"),
        (make_arguments("ak,kc->ac", "a:1"), "'a:1' is not a letter and its extent"),
        (make_arguments("ak,kc->ac", "a=-1"), "'-1'"),
        (make_arguments("ak,kc->ac", "a=1,k=2,c=3", "--d-strides", "1"), "one stride for each of the modes 'ac'"),
        (make_arguments("ak,kc->ac", "a=1,k=2,c=3", "-m", 4), "excludes"),
        ([*SELECT, "--extents", "a=1"], "requires --einsum"),
    ],
)
def test_a_mistake_is_named(origami, arguments, cause):
    assert cause in origami.get_error(*arguments)
