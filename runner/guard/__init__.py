"""Sorts shell commands by one question: can it be undone?"""
