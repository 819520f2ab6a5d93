# %% [markdown]
# # Who rides when it is warm?
#
# `rides.csv` has a row for each day of one spring at a town's bicycle hire: the temperature in °C, the
# rain in mm, and the number of rides. The data is synthetic.
#
# Keep each answer above its `grader.check` cell, since later cells go on changing `days`.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

days = pd.read_csv("rides.csv")
days.head()

# %% [markdown] question="cleaning" points=2 names=["days"]
# ## Cleaning
#
# Some days were entered twice, and on some the thermometer failed. Keep one row for each day, and
# leave out the days that have no temperature.

# %%
# BEGIN SOLUTION
days.drop_duplicates(inplace=True)
days = days.dropna()
# END SOLUTION

# %% [markdown] question="weekends" points=1 names=["days"]
# ## Weekends
#
# Add a column `weekend`, which is true on Saturdays and Sundays.

# %%
days["weekend"] = days["day"].isin(["Saturday", "Sunday"])  # SOLUTION

# %% [markdown] question="summary" points=2 names=["summarize"]
# ## A summary of any table
#
# Write a function that gives a row for each value of one column, in sorted order and labelled by that
# value. Its columns are `days`, the number of rows with that value, and `rides`, their mean rides.


# %%
def summarize(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Count and average the rides for each value of `column`, leaving `table` unchanged."""
    # BEGIN SOLUTION
    return table.groupby(column)["rides"].agg(days="count", rides="mean")
    # END SOLUTION


# %% [markdown] question="weekend_gap" points=1 names=["gap"]
# ## Are weekends busier? <!-- needs: weekends -->
#
# By how many rides does the mean weekend day exceed the mean weekday? Do not round it.

# %%
# BEGIN SOLUTION NO PROMPT
means = summarize(days, "weekend")["rides"]
# END SOLUTION
gap = means[True] - means[False]  # SOLUTION

# %% [markdown] question="model" points=2 names=["model"]
# ## A model
#
# We hold back a random quarter of the days, to test the model on.

# %%
np.random.seed(42)

# %%
is_held_back = np.random.random(len(days)) < 0.25
train, test = days[~is_held_back], days[is_held_back]

# %% [markdown]
# Fit a `LinearRegression` to `train`. It predicts `rides` from the columns `temperature` and `rain`, in
# that order.

# %%
model = LinearRegression().fit(train[["temperature", "rain"]], train["rides"])  # SOLUTION

# %% [markdown] question="plot" points=2 names=["ax"]
# ## How good is it?
#
# For each day of `test`, draw a dot with the predicted rides across and the actual rides up. Label the
# axes, with the words "predicted" and "actual".

# %%
_, ax = plt.subplots()
# BEGIN SOLUTION
ax.scatter(model.predict(test[["temperature", "rain"]]), test["rides"])
ax.set(xlabel="Predicted rides", ylabel="Actual rides")
# END SOLUTION

# %% [markdown] question="what_is_missing" points=2
# ## What is missing? <!-- needs: model, weekend_gap -->
#
# On which days would you expect the model to predict too few rides, and what would you change? Add a
# figure below your answer if it helps.

# %% [markdown] model_answer="what_is_missing"
# On weekends. They are busier whatever the weather, and the model cannot tell them from weekdays.
# Adding `weekend` as a third input would mend that.
#
# - (1) Names weekends, with a reason from the data.
# - (1) Proposes adding the weekend to the model's inputs.
