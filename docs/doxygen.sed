# Doxygen 1.9 does not know GitHub's anchors for headings, so links lose them.
s/\[([^]]*)\]\(#[^)]*\)/\1/g
s/\.md#[^)]*\)/.md)/g
# It finds a picture by its name in IMAGE_PATH, and not by a path that leaves the folder.
s,\]\(\.\./images/,](,
