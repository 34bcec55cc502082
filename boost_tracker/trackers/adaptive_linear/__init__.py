"""Parag, Porikli and Elgammal: a pixel classifier whose weak learners adapt."""
