"""Colours and framing that the page and the plots share. It needs no matplotlib."""
