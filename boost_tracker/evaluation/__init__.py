"""Scoring trackers on footage: runs, metrics, baselines, reports and tuning."""
