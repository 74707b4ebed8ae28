# Doxygen 1.9 does not know GitHub's anchors for headings, so links lose them.
s/\[([^]]*)\]\(#[^)]*\)/\1/g
s/\.md#[^)]*\)/.md)/g
