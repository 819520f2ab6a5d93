def summarize(table, column):
    groups = {value: table["rides"][table[column] == value] for value in sorted(set(table[column]))}
    rows = [(rides.mean(), len(rides)) for rides in groups.values()]
    return pd.DataFrame(rows, index=list(groups), columns=["rides", "days"])


gap = days[days.weekend].rides.mean() - days[~days.weekend].rides.mean()
