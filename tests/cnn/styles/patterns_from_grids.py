"""Patterns as tests on coordinate grids, with the bars and the dot as read-only integers."""


def pattern_for_class(class_name, size):
    row, column = np.mgrid[:size, :size]
    in_rows, in_columns = (np.isin(axis - size // 2, (-1, 0)).astype(int) for axis in (row, column))
    patterns = {
        "vertical": in_columns,
        "horizontal": in_rows,
        "dot": in_rows * in_columns,
        "diagonal": np.select([row == column, abs(row - column) == 1], [1, 0.35]),
    }
    if class_name not in patterns:
        raise ValueError(f"choose one of {list(patterns)}")
    return np.broadcast_to(patterns[class_name], (size, size))
