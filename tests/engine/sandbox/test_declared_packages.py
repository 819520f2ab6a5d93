"""An assignment declares its packages once, and every route follows."""

import sys
import zipfile
from importlib import metadata

import pytest

from autograder.course.edition import changed_questions, edition_of
from autograder.errors import UserError
from tests.engine.doors import autograder, grades, run, save
from tests.engine.sandbox.courses import RIGHT, RUN_ALL, code, results
from tests.engine.starter import Course

PACKAGES = ["pandas", "scikit-learn>=1.4", "matplotlib"]
LAB = """
import sys
assert {"pandas", "sklearn.ensemble", "matplotlib.pyplot"} <= sys.modules.keys()
import matplotlib.pyplot as plt
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import cross_val_score

x, y = load_iris(return_X_y=True, as_frame=True)
for model in (RandomForestClassifier(5, n_jobs=-1), HistGradientBoostingClassifier(max_iter=9)):
    assert cross_val_score(model, x, y, cv=2, n_jobs=-1).mean() > 0.8
assert len(set(KMeans(3).fit_predict(x))) == 3
x.plot(title="$x^2$")
plt.savefig("figure.png")
assert open("figure.png", "rb").read(4) == b"\\x89PNG"
held = bytes(60 << 20)
"""
TORCH_LAB = """
import torch
model = torch.nn.Sequential(torch.nn.Conv2d(1, 2, 3), torch.nn.Flatten(), torch.nn.Linear(72, 2))
data = torch.utils.data.TensorDataset(torch.randn(32, 1, 8, 8), torch.arange(32) % 2)
optimizer = torch.optim.Adam(model.parameters())
for x, y in torch.utils.data.DataLoader(data, 16, shuffle=True):
    torch.nn.functional.cross_entropy(model(x), y).backward()
    optimizer.step()
torch.save(model.state_dict(), "model.pt")
model.load_state_dict(torch.load("model.pt"))
print(torch.rand(3))
"""


def declare(course, packages, **settings):
    """With the least memory allowed, which is less than these packages take."""
    lab = {"packages": packages, **settings}
    course.configure({"limits": {"memory_mb": 300}, "assignments": {"smooth": lab}})


def grade(course, notebooks, *options, status=0):
    folder = course.root.parent
    for name, source in notebooks.items():
        save(folder / "class" / f"{name}.ipynb", code(source, RIGHT, RUN_ALL))
    places = folder / "class", "-o", folder / "out", "--course", course.root
    return autograder("grade", *places, *options, status=status)


@pytest.mark.parametrize("options", [(), ("--trust-submissions",)], ids=["confined", "trusted"])
def test_they_are_ready_and_take_none_of_the_students_memory(course, tmp_path, options):
    declare(course, PACKAGES)
    grade(course, {"lab": LAB, "hog": "held = bytes(300 << 20)"}, *options)
    graded = results(tmp_path / "out")
    assert graded["lab"].problems == ()
    assert grades(tmp_path / "out")["lab"]["total"] == "8"
    assert "more than 300 MB of memory" in graded["hog"].problems[0].message


def test_a_forbidden_part_of_a_package_is_not_preloaded(course, tmp_path):
    declare(course, ["scikit-learn"], forbidden_imports=["sklearn.naive_bayes"])
    grade(course, {"allowed": "import sklearn.tree", "not": "import sklearn\nsklearn.naive_bayes"})
    graded = results(tmp_path / "out")
    assert graded["allowed"].problems == ()
    assert "`sklearn.naive_bayes` is not allowed" in graded["not"].problems[0].message


def test_the_handout_and_the_bundle_follow(tmp_path):
    course = Course(tmp_path / "course")
    declare(course, PACKAGES)
    (provided := course.master.with_name("provided")).mkdir()
    (provided / "data.csv").write_text("1,2")
    autograder("build", "--course", course.root, "-o", tmp_path)
    with zipfile.ZipFile(tmp_path / "smooth/autograder.zip") as bundle:
        pins = bundle.read("requirements.txt").decode().split()
    assert f"scikit-learn=={metadata.version('scikit-learn')}" in pins
    with zipfile.ZipFile(tmp_path / "smooth/handout.zip") as handout:
        handout.extractall(desk := tmp_path / "desk")
    assert set(PACKAGES) < set((desk / "requirements.txt").read_text().split())
    overwrites = "assert open('data.csv').read() == '1,2'\nopen('data.csv', 'w').close()"
    save(desk / "smooth.ipynb", code(LAB, overwrites, RIGHT, RUN_ALL))
    said = run(sys.executable, "-m", "selfcheck", cwd=desk).stdout
    assert "Error" not in said and "memory" not in said, said
    assert (desk / "data.csv").read_text() == "1,2"


@pytest.mark.parametrize(
    ("package", "fault"), [("not-installed-here", "is not installed"), ("numpy<1", "but 2.")]
)
def test_a_missing_package_stops_grading_before_it_starts(course, tmp_path, package, fault):
    declare(course, [package])
    done = grade(course, {"ada": ""}, status=None)
    assert done.returncode and fault in done.stderr and "-m pip install" in done.stderr
    assert grades(tmp_path / "out")["ada"]["total"] == ""


@pytest.mark.parametrize("package", ["two words", "x @ file:///x.whl", "x; os_name == 'nt'"])
def test_only_names_and_versions_are_taken(course, package):
    declare(course, [package])
    with pytest.raises(UserError, match=r"otter_config\.json: `.*` (is not a pip|must be a name)"):
        course.load()


def test_another_package_outdates_grades_but_another_range_does_not(course):
    editions = []
    for packages in ([], ["pandas"], ["Pandas>=2"]):
        declare(course, packages)
        editions.append(edition_of(course.load()))
    assert changed_questions(*editions[:2]) == ("moving_average", "spikes")
    assert changed_questions(*editions[1:]) == ()


def test_a_pytorch_lab(course, tmp_path):
    pytest.importorskip("torch")
    declare(course, ["torch"])
    grade(course, {"lab": TORCH_LAB})
    assert results(tmp_path / "out")["lab"].problems == ()
    assert grades(tmp_path / "out")["lab"]["total"] == "8"
