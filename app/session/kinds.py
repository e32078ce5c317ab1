"""The kinds of project that a person can start, by the names that `open_project` takes."""

KINDS = {
    "classify": ("Name Things", "Show something and press a key. fewcam says which of them it sees."),
    "detect": ("Find and Count", "Draw a few boxes. fewcam finds, counts and follows such objects."),
    "inspect": ("Spot Faults", "Show only good parts. fewcam marks what is different on the next."),
    "hands": ("Read Hand Signs", "Make a sign and press a key. It works whoever makes it, and wherever they are."),
    "body": ("Read Body Poses", "The same for poses, such as an arm up, standing or at a desk."),
    "moves-hands": ("Hand Movements", "Hold a key while you swipe or draw. fewcam reacts once to each."),
    "moves-body": ("Body Movements", "The same for a wave, a jump or a squat, which fewcam also counts."),
}
