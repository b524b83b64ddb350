from toolsight.stream.analysis.archive import Outcome, analyze_many
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.analysis.recording import analyze, detect, track
from toolsight.stream.circles.detector import CircleDetector
from toolsight.stream.circles.drawing import draw_circle
from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.stream.demo.clips import write_clip as write_demo_clip
from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.distortions.drawing import draw_distortions
from toolsight.stream.distortions.events import HealthEvent
from toolsight.stream.distortions.health import FeedHealth
from toolsight.stream.distortions.kinds import Distortion
from toolsight.stream.errors import (
    DeviceError,
    InputError,
    ModelError,
    OutputError,
    SettingsError,
    ToolsightError,
)
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import Candidate, Hand, HandState, Observation
from toolsight.stream.live.factory import live_session, watch
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.messages import Event, Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import FeedSettings, Outputs
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.outputs import save_comparison
from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Analysis, Span
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing
from toolsight.stream.settings.view import Area, View
from toolsight.stream.smoothing.methods import make_smoother
from toolsight.stream.timelines.evaluation import evaluate_timeline
from toolsight.training.circles.dataset import write_circle_dataset
from toolsight.training.circles.evaluation import evaluate_circles
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe
from toolsight.training.distortions.evaluation import evaluate_distortions
from toolsight.training.distortions.generator import distort_picture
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
    "Analysis",
    "Area",
    "Candidate",
    "Circle",
    "CircleDetector",
    "CircleRecipe",
    "Detection",
    "DeviceError",
    "Distortion",
    "DistortionDetector",
    "DistortionRecipe",
    "DistortionTraining",
    "Event",
    "FeedHealth",
    "FeedSettings",
    "Hand",
    "HandDetector",
    "HandState",
    "HealthEvent",
    "InputError",
    "Lesson",
    "LiveSession",
    "ModelError",
    "NoiseStudy",
    "Observation",
    "Outcome",
    "OutputError",
    "Outputs",
    "Recipe",
    "Results",
    "SettingsError",
    "Smoothing",
    "Span",
    "Subscription",
    "ToolsightError",
    "Update",
    "View",
    "__version__",
    "analyze",
    "analyze_many",
    "circle_iou",
    "compare",
    "detect",
    "distort_picture",
    "draw_circle",
    "draw_distortions",
    "evaluate_circles",
    "evaluate_distortions",
    "evaluate_model",
    "evaluate_timeline",
    "generate_circles",
    "generate_distortions",
    "label_videos",
    "list_feeds",
    "live_session",
    "make_smoother",
    "rebuild",
    "save_comparison",
    "study_hands",
    "study_label_noise",
    "teach",
    "track",
    "train_distortions",
    "train_hands",
    "watch",
    "write_circle_dataset",
    "write_demo_clip",
]
