"""Notifies a person who is away that an item is pending, or that a tree has ended.

addresses  adding, testing and removing the places that notifications go to
notices    the text of one notification, for browsers and for Apprise
services   one message to one service, through Apprise, within that service's limits
delivery   what has yet to be sent to each address, and when to try again
worker     runs the delivery
"""
