"""Teams on another machine of the owner's, over ssh."""
