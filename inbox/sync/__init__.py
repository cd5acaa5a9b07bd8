"""Keeps the database equal to what each server holds."""
