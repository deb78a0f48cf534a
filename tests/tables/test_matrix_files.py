import gzip
import io
import json
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import InputError, LimitError, lstsq, read_matrix
from pure_lsq.cli import main


def test_matrix_market_formats(shared):
    folder = shared / "mtx" / "formats"
    pairs = [(path, folder / f"{path.stem}_general.mtx") for path in folder.glob("*.mtx")]
    pairs = [pair for pair in pairs if pair[1].exists()]
    assert len(pairs) == 5
    for packed, expanded in [*pairs, (folder / "nist_ex1.mtx", folder / "nist_ex1_freeformat.mtx")]:
        assert read_matrix(packed) == read_matrix(expanded)
    assert read_matrix(folder / "2col_array.mtx").tolist() == [[10, 20], [11, 21], [12, 22]]
    assert read_matrix(folder / "nist_ex1.mtx", exact=True)[3, :] == [0, 250.5, 0, -280, F("33.32")]
    assert read_matrix(
        folder / "matrix_coordinate_pattern_general.mtx"
    ).tolist() == oracle.identity(3)
    with pytest.raises(InputError, match="complex"):
        read_matrix(folder / "matrix_coordinate_complex_general.mtx")
    for exact in (False, True):
        assert read_matrix(shared / "mtx/square/Ragusa16.mtx", exact=exact).rank() == 18


def test_illc1033(shared):
    A, b = (read_matrix(shared / f"mtx/lsq/illc1033{end}.mtx") for end in ("", "_rhs1"))
    result = lstsq(A, b[:, 0])
    assert result.rank == 320 and round(result.residual_norm, 8) == 0.75215787


@pytest.mark.parametrize(
    "text, message",
    [
        ("coordinate real general\n2 2 2\n1 1 5\n", "ends after 1 of the 2"),
        ("coordinate real general\n2 2 1\n3 1 5\n", "line 3: \\(3, 1\\) is outside"),
        ("coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "both triangles"),
        ("array real general\n1 1\n5\n6\n", "line 4: there are more entries"),
        ("array real general\n1 1\nnan\n", "line 3: 'nan' is not finite"),
    ],
)
def test_bad_matrix_market(text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(io.StringIO(f"%%MatrixMarket matrix {text}"))


def test_grids():
    for text in (
        "1 2/3\n4 5\n",
        "e1,e2\n1,2/3\n4,5,\n",
        ",a,b\n0,1,2/3\n1,4,5\n",
        "1;2/3\n4,0;5\n",
    ):
        assert read_matrix(io.StringIO(text), exact=True).tolist() == [[1, F(2, 3)], [4, 5]]
    for text in ("1,2\n3\n", "1 2 3\n4 5\n", "1O\n2\n3\n", "1 x\n2 3\n4 5\n", "1\n2 3\n4 5\n"):
        with pytest.raises(InputError, match="line"):
            read_matrix(io.StringIO(text))


def test_a_title_takes_no_column_away():
    text = "My matrix, version two,\n1,2,3\n4,5,6\n7,8,10\n"
    assert read_matrix(io.StringIO(text)).tolist() == [[1, 2, 3], [4, 5, 6], [7, 8, 10]]


@pytest.mark.parametrize("text", ["sqrt(2)\n2\n3\n", "pi\n2\n3\n", "2^3,pi/2\n1,2\n3,4\n"])
def test_an_expression_is_no_header(text):
    with pytest.raises(InputError, match="line 1.*is not a number"):
        read_matrix(io.StringIO(text))


def test_looser_spellings_of_matrix_market(tmp_path):
    text = "%MatrixMarket matrix coordinate unsigned-integer general\n1 2 1\n1 2 7\n"
    (path := tmp_path / "A.mtx.gz").write_bytes(gzip.compress(text.encode()))
    assert read_matrix(path).tolist() == [[0, 7]]


def test_a_coordinate_file_stays_sparse_as_rows():
    text = "%%MatrixMarket matrix coordinate real symmetric\n9000 9000 2\n3 1 0.5\n2 2 4\n"
    rows = read_matrix(io.StringIO(text), sparse=True)
    assert (len(rows), rows[:4]) == (9000, [{2: F(1, 2), 8999: 0}, {1: 4}, {0: F(1, 2)}, {}])
    with pytest.raises(LimitError):
        read_matrix(io.StringIO(text))


def test_the_solve_command_takes_a_coordinate_file_too_large_to_be_dense(write, capsys):
    """Each unknown is measured twice, so it is the mean; the last is not measured at all."""
    n = 4000
    entries = "".join(f"{i + 1} {i // 2 + 1} 1\n" for i in range(2 * n))
    A = write(f"%%MatrixMarket matrix coordinate real general\n{2 * n} {n + 1} {2 * n}\n{entries}")
    b = write("".join(f"{i}\n" for i in range(2 * n)), "b.txt")
    assert main(["solve", str(A), str(b), "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["x"], found["rank"]) == ([2 * j + 0.5 for j in range(n)] + [0], n)


def test_a_declared_decimal_comma_does_not_cut_a_lone_column_in_two():
    for text in ("2,5\n1,25\n", "b in mV\n2,5\n1,25\n"):
        assert read_matrix(io.StringIO(text), decimal=",").tolist() == [[2.5], [1.25]]
    assert read_matrix(io.StringIO("a,b\n2,5\n"), decimal=",").tolist() == [[2, 5]]
    assert read_matrix(io.StringIO('"2,5",1\n'), decimal=",").tolist() == [[2.5, 1]]
