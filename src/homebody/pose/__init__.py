"""3D pose from silhouettes that furniture or the picture's edge may cut off."""

from homebody.pose.estimator import PoseEstimator, PosePoint
from homebody.pose.library import PoseLibrary
from homebody.pose.occluders import learn_occlusions
from homebody.pose.occlusion import OcclusionMap
from homebody.pose.shape_index import ShapeIndex

__all__ = ["OcclusionMap", "PoseEstimator", "PoseLibrary", "PosePoint", "ShapeIndex", "learn_occlusions"]
