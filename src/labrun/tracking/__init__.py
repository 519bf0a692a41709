"""Storing runs in MLflow. Nothing here imports MLflow until it is needed."""
