"""Vindinium's views."""
