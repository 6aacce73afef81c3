"""A recipe: the typed contents of a TOML file that says what to train, on what, and for how long."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from signspot.labels.text_files import read_text
from signspot_training.datasets import Scene, WordCrop

Item = TypeVar("Item", Scene, WordCrop)
RECIPES = Path(__file__).with_name("recipes")


def _under_data(path: Path, info: ValidationInfo) -> Path:
    path = (info.context or Path()) / path
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


DataPath = Annotated[Path, AfterValidator(_under_data)]
Share = Annotated[float, Field(ge=0, le=1)]
Member = Literal["line", "svtr", "abinet", "spin"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Run(Section):
    steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None  # with both, the run ends at whichever comes first
    rates: dict[str, NonNegativeFloat]  # by parameter name: the longest prefix wins, and 0 or none freezes
    optimiser: Literal["adamw", "muon"] = "adamw"  # Muon moves the convolutions, and AdamW still the rest
    warmup_steps: PositiveInt = 200
    decay: Literal["linear", "step"] = "linear"
    weight_decay: NonNegativeFloat = 0.05
    averaging: Share = 0.998  # decay of the moving average that is validated and saved
    reports: PositiveInt = 10  # validations and checkpoints, spread over the run
    workers: NonNegativeInt = 0
    compile: bool = False
    precision: Literal["mixed", "float32"] = "mixed"  # mixed is bfloat16, on hardware that has it
    seed: int = 0

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.steps is None and self.minutes is None:
            raise ValueError("give steps or minutes")
        return self


class Language(Section):
    share: PositiveFloat = 1
    words: DataPath | None = None  # lines of `word[<TAB>frequency]`; without it, wordfreq's list for the language
    sentences: list[DataPath] = []  # files of running text, a sentence or a few words to a line
    places: DataPath | None = None  # a place name to a line, for addresses
    flatten: Share = 0.4  # words are drawn by frequency to this power


class Rendering(Section):
    fonts: list[DataPath]
    print_fonts: list[DataPath] = []  # those that documents are set in; without any, `fonts` serve
    other_fonts: list[DataPath] = []  # of other scripts and pictograms, which the recognizers learn not to spell
    backgrounds: DataPath | None = None
    languages: dict[str, Language] = Field(min_length=1)


class Source(Section):
    path: DataPath
    share: PositiveFloat = 1
    skip: list[str] = []  # patterns of image names to leave out
    hold_out: NonNegativeInt = 0  # leaves out the images that a validation with this `every` takes
    trust: Share = 1  # weight of the unlabelled background; under 1 where the labels miss words
    cased: bool = True  # false where the labels' case is not what is printed; only the line reader heeds it
    long_side: PositiveInt = 900  # the size around which the detector sees these photos

    def kept(self, items: list[Item]) -> list[Item]:
        items = sorted(items, key=lambda item: item.image.name)
        if self.hold_out:
            del items[:: self.hold_out]
        return [item for item in items if not any(fnmatch(item.image.name, pattern) for pattern in self.skip)]


class Validation(Section):
    path: DataPath
    every: PositiveInt = 1
    long_side: PositiveInt = 960

    def kept(self, items: list[Item]) -> list[Item]:
        return sorted(items, key=lambda item: item.image.name)[:: self.every]


class Recipe(Section):
    run: Run
    batch: PositiveInt  # for each process
    rendering: Rendering | None = None
    sources: dict[str, Source] = {}
    validation: dict[str, Validation] = {}

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if not self.sources and self.rendering is None:
            raise ValueError("give sources or rendering")
        return self


class RecognizerRecipe(Recipe):
    """Rendered words fill what the sources leave of a batch. `batch` counts crops 96 wide; `widths` take turns."""

    task: Literal["recognizers"]
    members: dict[Member, Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1)  # the share of a batch each sees
    widths: list[Literal[64, 96, 192, 384]] = Field([96, 64, 192, 96, 64, 96, 192, 96, 96, 384], min_length=1)
    full_alphabet: bool = False  # adds the default letters that the starting weights lack
    learn_new_letters: bool = True  # else words with letters outside the alphabet are counted and left out
    blanks: Share = 0.015  # crops without text, which read as ""
    distillation: Share = 0  # the share of SVTR's loss that follows ABINet's readings, and not the labels

    @model_validator(mode="after")
    def _has_a_teacher(self) -> Self:
        if self.distillation and not self.members.get("svtr") == self.members.get("abinet") == 1:
            raise ValueError("distillation needs members.svtr = 1 and members.abinet = 1")
        return self


class Objective(Section):
    """The detector's losses. The defaults are those of the shipped weights."""

    first_contour: Literal["ordered", "nearest"] = "ordered"  # "nearest" is CT-Net's equation 1
    assignment: Literal["dense", "one-to-one"] = "dense"
    shifts: Literal["corners", "all"] = "corners"  # of equation 8
    unit: Literal["thickness", "pixels"] = "thickness"
    adaptive: bool = True
    rescore: bool = True
    box_weight: NonNegativeFloat = 1
    offset_weight: NonNegativeFloat = 2
    deformation_weight: NonNegativeFloat = 3
    rescore_weight: NonNegativeFloat = 2
    db_weight: NonNegativeFloat = 1


class Thresholds(Section):
    """How validation decodes CT-Net."""

    first: Share = 0.15  # on the init head's score
    early_stop: Share = 1
    accept: Share = 0.5


class DetectorRecipe(Recipe):
    task: Literal["detector"]
    size: Annotated[int, Field(gt=0, multiple_of=32)] = 576
    backbone: str = "resnet18"  # a timm name, used when there are no starting weights
    pretrained: bool = True
    fresh_stages: bool = False  # forget the starting weights' contour stages
    slim: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt] | None = None  # widths of a pruned student
    student: DataPath | None = None  # or a student that is ready, such as `signspot compress` writes
    sast: bool = False
    signs: NonNegativeFloat = 0.15  # shares of rendered pictures, beside the sources'
    pages: NonNegativeFloat = 0.08
    objective: Objective = Objective()
    thresholds: Thresholds = Thresholds()


_ANY_RECIPE: TypeAdapter[RecognizerRecipe | DetectorRecipe] = TypeAdapter(
    Annotated[RecognizerRecipe | DetectorRecipe, Field(discriminator="task")]
)


def _merge(table: dict[str, Any], changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, dict) and value and isinstance(table.get(key), dict):
            _merge(table[key], value)
        else:
            table[key] = value


def load_recipe(name: str, data: Path = Path(), changes: Sequence[str] = ()) -> RecognizerRecipe | DetectorRecipe:
    """`name` is a file or a built-in recipe. Each change is a line of TOML; `key = {}` empties a table."""
    built_in = {path.stem: path for path in RECIPES.glob("*.toml")}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise ValueError(f"{name}: neither a file nor one of the recipes {', '.join(sorted(built_in))}")
    table: dict[str, Any] = {}
    for origin, text in [(name, read_text(path)), *((line, line) for line in changes)]:
        try:
            _merge(table, tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"{origin}: {error}") from None
    try:
        return _ANY_RECIPE.validate_python(table, context=data)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc'][1:])) or 'recipe'}: {e['msg']}" for e in error.errors())
        raise ValueError(f"{name}: {'; '.join(problems)}") from None
