from stream import __version__
from stream.analysis import analyze, detect, track
from stream.archive import Outcome, analyze_many
from stream.circles.detector import CircleDetector
from stream.circles.drawing import draw_circle
from stream.circles.geometry import Circle, circle_iou
from stream.distortions.detector import DistortionDetector
from stream.distortions.drawing import draw_distortions
from stream.distortions.events import HealthEvent
from stream.distortions.health import FeedHealth
from stream.distortions.kinds import Distortion
from stream.errors import (
    DeviceError,
    InputError,
    ModelError,
    OutputError,
    SettingsError,
    ToolsightError,
)
from stream.hands.detector import HandDetector
from stream.hands.states import Candidate, Hand, HandState, Observation
from stream.live.assembly import live_session, watch
from stream.live.feed_list import list_feeds
from stream.live.messages import Event, Update
from stream.live.session import LiveSession
from stream.live.settings import FeedSettings, Outputs
from stream.live.subscription import Subscription
from stream.report.comparison.folders import compare
from stream.report.comparison.outputs import save_comparison
from stream.report.rebuilding import rebuild
from stream.results.folder import Results
from stream.settings import OFFLINE, Analysis, Smoothing, Span, View
from stream.smoothing.methods import make_smoother
from training.circles.dataset import write_circle_dataset
from training.circles.evaluation import evaluate_circles
from training.circles.generator import generate_circles
from training.circles.settings import CircleRecipe
from training.demo.clips import write_clip as write_demo_clip
from training.distortions.evaluation import evaluate_distortions
from training.distortions.generator import distort_picture
from training.distortions.settings import Recipe as DistortionRecipe
from training.distortions.settings import Study as NoiseStudy
from training.distortions.settings import Training as DistortionTraining
from training.distortions.stored import generate_distortions
from training.distortions.study import study_label_noise
from training.distortions.trainer import train_distortions
from training.hands.evaluation import evaluate_model
from training.hands.labelling import label_videos
from training.hands.recipe import Recipe
from training.hands.run import train_hands
from training.hands.study import study_hands
from training.timelines.evaluation import evaluate_timeline

__all__ = [
    "OFFLINE",
    "Analysis",
    "Candidate",
    "Circle",
    "CircleDetector",
    "CircleRecipe",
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
    "track",
    "train_distortions",
    "train_hands",
    "watch",
    "write_circle_dataset",
    "write_demo_clip",
]
