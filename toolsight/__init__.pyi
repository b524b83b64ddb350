from toolsight.stream.analysis.archive import Outcome, analyze_many
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.analysis.recording import analyze, detect, track
from toolsight.stream.cases.outputs import save_case
from toolsight.stream.cases.roster_import import import_roster
from toolsight.stream.circles.detector import CircleDetector
from toolsight.stream.circles.drawing import draw_circle
from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.stream.demo.clips import write_clip as write_demo_clip
from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.distortions.drawing import draw_distortions
from toolsight.stream.distortions.events import HealthEvent
from toolsight.stream.distortions.health import FeedHealth
from toolsight.stream.distortions.kinds import Distortion
from toolsight.stream.distortions.stills import picture_faults
from toolsight.stream.distortions.watcher import PictureWatcher
from toolsight.stream.errors import (
    DeviceError,
    InputError,
    ModelError,
    OutputError,
    SettingsError,
    ToolsightError,
)
from toolsight.stream.figures.cases import Case
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import Candidate, Hand, HandState, NotLooked, Observation
from toolsight.stream.live.factory import live_session, watch
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.messages import Event, FeedStatus, LiveCase, Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import FeedSettings, Outputs
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.outputs import save_comparison
from toolsight.stream.report.comparison.trainee import trainee_page
from toolsight.stream.results.editing import edit, redo, undo
from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Analysis, Span
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing, Window
from toolsight.stream.settings.view import Area, View
from toolsight.stream.smoothing.methods import make_smoother
from toolsight.stream.timelines.collection import evaluate_timelines
from toolsight.stream.timelines.evaluation import evaluate_timeline
from toolsight.stream.timelines.exchange import export_timeline, import_timeline
from toolsight.stream.tracking.edits import (
    AddMask,
    AddTool,
    CaseDetails,
    CaseSpans,
    Confirm,
    LabelledBox,
    Note,
    SetBoxes,
    SetTool,
    SwapSides,
)
from toolsight.stream.tracking.records import Outage
from toolsight.stream.tracking.tracker import Tracker
from toolsight.training.circles.dataset import write_circle_dataset
from toolsight.training.circles.evaluation import evaluate_circles
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe
from toolsight.training.distortions.evaluation import evaluate_distortions
from toolsight.training.distortions.generator import distort_picture
from toolsight.training.distortions.picture_faults import add_picture_fault
from toolsight.training.distortions.settings import Recipe as DistortionRecipe
from toolsight.training.distortions.settings import Study as NoiseStudy
from toolsight.training.distortions.settings import Training as DistortionTraining
from toolsight.training.distortions.stored import generate_distortions
from toolsight.training.distortions.study import study_label_noise
from toolsight.training.distortions.trainer import train_distortions
from toolsight.training.hands.evaluation import evaluate_model
from toolsight.training.hands.labelling import label_videos
from toolsight.training.hands.recipe import Recipe
from toolsight.training.hands.run import train_hands
from toolsight.training.hands.study import study_hands
from toolsight.training.teach.lesson import Lesson
from toolsight.training.teach.run import teach

__version__: str

__all__ = [
    "OFFLINE",
    "AddMask",
    "AddTool",
    "Analysis",
    "Area",
    "Candidate",
    "Case",
    "CaseDetails",
    "CaseSpans",
    "Circle",
    "CircleDetector",
    "CircleRecipe",
    "Confirm",
    "Detection",
    "DeviceError",
    "Distortion",
    "DistortionDetector",
    "DistortionRecipe",
    "DistortionTraining",
    "Event",
    "FeedHealth",
    "FeedSettings",
    "FeedStatus",
    "Hand",
    "HandDetector",
    "HandState",
    "HealthEvent",
    "InputError",
    "LabelledBox",
    "Lesson",
    "LiveCase",
    "LiveSession",
    "ModelError",
    "NoiseStudy",
    "NotLooked",
    "Note",
    "Observation",
    "Outage",
    "Outcome",
    "OutputError",
    "Outputs",
    "PictureWatcher",
    "Recipe",
    "Results",
    "SetBoxes",
    "SetTool",
    "SettingsError",
    "Smoothing",
    "Span",
    "Subscription",
    "SwapSides",
    "ToolsightError",
    "Tracker",
    "Update",
    "View",
    "Window",
    "__version__",
    "add_picture_fault",
    "analyze",
    "analyze_many",
    "circle_iou",
    "compare",
    "detect",
    "distort_picture",
    "draw_circle",
    "draw_distortions",
    "edit",
    "evaluate_circles",
    "evaluate_distortions",
    "evaluate_model",
    "evaluate_timeline",
    "evaluate_timelines",
    "export_timeline",
    "generate_circles",
    "generate_distortions",
    "import_roster",
    "import_timeline",
    "label_videos",
    "list_feeds",
    "live_session",
    "make_smoother",
    "picture_faults",
    "rebuild",
    "redo",
    "save_case",
    "save_comparison",
    "study_hands",
    "study_label_noise",
    "teach",
    "track",
    "train_distortions",
    "train_hands",
    "trainee_page",
    "undo",
    "watch",
    "write_circle_dataset",
    "write_demo_clip",
]
