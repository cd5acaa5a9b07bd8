"""Tells a person who is away that something waits, or that a tree has ended.

addresses  adding, testing and removing the places that notifications go to
notices    the words for one piece of news, for a browser and for Apprise alike
services   one message to one service, through Apprise, within that service's limits
delivery   what each address has yet to be told, and when to try again
worker     runs the delivery
"""
