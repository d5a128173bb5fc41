"""Stages as models of scene geometry (Nedović, Smeulders, Geusebroek and Redert), and perspective cues."""
