"""Scoring trackers on footage: runs, metrics, peers, reports and tuning."""
