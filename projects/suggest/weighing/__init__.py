"""Weighing the stored runs together with the learner."""
