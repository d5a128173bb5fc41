"""The floor and the camera, estimated from pictures and tracks."""
