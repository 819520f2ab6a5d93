# %% [markdown]
# # A convolutional network from scratch
#
# A picture is a grid of numbers. How can a program tell from those numbers that it shows a vertical
# bar, when the bar may stand anywhere and the picture is speckled with noise? A *convolutional neural
# network* (CNN) does it by sliding small grids of weights over the picture, and it finds good weights
# by itself, from examples.
#
# In this notebook you build its parts with nothing but NumPy.
# You start from a sum of products that you can do by hand. <!-- needs: output_size -->
# You finish by training a network in which you wrote every layer and every gradient. <!-- needs: training -->
# You need Python classes, NumPy indexing, matrix multiplication and derivatives. The rest is taught here.
#
# <!-- needs: * -->
# | Part | You build |
# |---|---|
# | 1. Sliding a window | the output size, and `im2col` |
# | 2. Gradients | the chain rule, and `col2im` |
# | 3. The convolution layer | `Conv2D`, forwards, backwards and fast |
# | 4. Standard layers | ReLU, pooling, flatten and dense |
# | 5. From scores to a loss | softmax and cross-entropy |
# | 6. Data | a set of small, noisy pictures |
# | 7. The whole network | `TinyCNN`, and its training |
# | 8. Looking back | three counts and two written answers |

# %% [markdown]
# ## How to work
#
# 1. Read a question and follow its worked example on paper.
# 2. In the code cell, replace each `raise NotImplementedError` or `...` by your own code. Keep the
#    names, the arguments and their defaults as they are. **Run the cell**, and again after every edit.
# 3. Run the `grader.check` cell below it. When a check fails, it shows the call that it made and the
#    first thing that was wrong. If it recognises the mistake, it adds a hint.
# 4. Run the figure, if there is one. Figures are drawn from *your* code, so they show your mistakes
#    too. A figure that needs code you have not written yet names the question that it waits for.
#
# `grader.check` runs the *public* checks. Your grade also counts *hidden* checks, which try the same
# rules on other inputs, so a pass is good news but no guarantee. Every rule that they test is stated in
# this notebook. Each check earns its own part of a question's points, so hand in partial work too.
#
# Later questions build on earlier ones: if several checks fail, mend the earliest first. You may add
# cells for experiments. The grader runs your saved notebook afresh from the top and finds your answers
# by name, so a variable from a cell that you have deleted is gone. Restart the kernel and run all cells
# before you submit.

# %% [markdown]
# ## Rules for every question
#
# **Axes.** A batch of images is an array of shape `(N, C, H, W)`. Indices start at 0. Do not assume that
# an image is square, or that a batch has one image, or an image one channel.
#
# | Axis | Counts | Index |
# |---|---|---|
# | `N` | images in the batch | $n$ |
# | `C` | channels of an image: one for grey, three for colour | $c$ |
# | `H`, `W` | rows and columns of the input | $h$, $w$ |
# | `OH`, `OW` | rows and columns of the output | $i$, $j$, or `oh`, `ow` |
# | `FH`, `FW` | rows and columns of a filter | $u$, $v$, or `fh`, `fw` |
# | `F` | filters, which are the channels of the output | $f$ |
# | `K` | classes | $q$ |
#
# **What your code must do**
#
# - Every `forward` leaves its argument unchanged. It accepts arrays of integers as well as floats, and the result is not rounded for them. <!-- needs: conv2d or relu or maxpool or flatten or dense -->
# - `im2col` leaves its argument unchanged, and accepts integers as well as floats. <!-- needs: im2col -->
# - `softmax` leaves its argument unchanged, and accepts integers as well as floats. <!-- needs: softmax -->
# - A `backward` may overwrite its `d_output`. Backward passes are graded on floats only. <!-- needs: conv2d_backward or relu or maxpool or flatten or dense or col2im -->
# - An array may come in any memory layout: it may be transposed, say, or a slice with a step.
# - Inputs may be huge, tiny or negative. A result is right if each value is within
#   $2 \times 10^{-5} \cdot \max(1, m)$ of the expected one, where $m$ is the largest magnitude in the
#   expected result.
# - A gradient has the same shape as the thing that it belongs to. <!-- needs: col2im or relu or maxpool or flatten or dense or cross_entropy -->
# - The `seed` decides a layer's weights: the same seed, even 0, gives the same weights, and another seed gives others. They need not be the same as ours. <!-- needs: conv2d or dense -->
# - Random results are judged by their properties, such as their spread, and right code fails such a check less than once in a million tries. <!-- needs: conv2d or dense or dataset -->
# - A layer computes with the `weights` and `bias` that it has *now*. The checks assign their own to those attributes, and training changes them, so keep no copy from `__init__`. <!-- needs: conv2d or dense -->
# - A layer can be called again and again, with another batch size or image size. <!-- needs: conv2d or relu or maxpool or flatten or dense -->
#   `backward` belongs to the latest `forward` of the same layer, whatever other layers have done since. <!-- needs: conv2d_backward or relu or maxpool or flatten or dense -->
# - A function depends on its arguments, and not on variables left over from your experiments.
#
# **What is up to you.** Loops cost no points unless a question is about speed. You may use `tensordot`,
# `einsum`, strided views, the FFT and `float32` arithmetic. Results may be read-only or non-contiguous,
# a number may be a Python or a NumPy scalar, and a list may stand in for a tuple. Use helper functions,
# base classes, private attributes of any name, debugging `print`s and either of NumPy's random APIs as
# you like. But the work must be yours: code that hands it to a framework earns nothing.
#
# **Packages.** The grader has Python's standard library, NumPy, Matplotlib, tqdm and SciPy. It refuses
# `scipy.signal` and `scipy.ndimage`, which would convolve and pool for you. An answer that needs any
# other package, such as scikit-learn, may fail when it is graded, and `grader.check` tells you if so.
#
# The grader uses NumPy 2, which has no `np.int` or `np.float`. Write `int` and `float`.

# %%
import figures
import numpy as np

# %% [markdown]
# ## Part 1. Sliding a window <!-- needs: output_size or relu or maxpool or flatten -->
#
# Take a small grid of weights, called a *kernel* or *filter*, and lay it on the top left corner of an
# image. The part of the image under it is a *patch*. Multiply each pixel of the patch by the weight on
# top of it, and add up the products. That gives one number. Move the kernel one pixel along, and repeat.
#
# $$
# \text{image} = \begin{bmatrix} 1 & 2 & 4 \\ 3 & 5 & 4 \end{bmatrix}
# \qquad
# \text{kernel} = \begin{bmatrix} 6 & 1 \\ 4 & 4 \end{bmatrix}
# $$
#
# Here the kernel fits in two places:
#
# $$
# \begin{aligned}
# \text{left:} \quad & 1 \cdot 6 + 2 \cdot 1 + 3 \cdot 4 + 5 \cdot 4 = 40 \\
# \text{right:} \quad & 2 \cdot 6 + 4 \cdot 1 + 5 \cdot 4 + 4 \cdot 4 = 52
# \end{aligned}
# $$
#
# The result is `[[40, 52]]`.
# We will come back to this **hand example** several times. <!-- needs: im2col -->
#
# Why is this useful? The sum is large where the patch is bright under the kernel's positive weights and
# dark under its negative ones. The kernel $\begin{bmatrix} -1 & 1 \end{bmatrix}$, for example, gives 0
# on any flat area and a large number where dark turns to bright: it finds edges. The grid of results is
# called a *feature map*, since it shows where the kernel's feature is in the image.
#
# We call this operation *convolution*, as everyone in deep learning does. In signal processing its name
# is cross-correlation, and a convolution rotates the kernel by half a turn first. **In this notebook the
# kernel is never flipped.**

# %% [markdown] question="output_size" points=2 names=["conv_output_size"]
# ### The size of the output
#
# Two settings control how the window slides.
#
# - The **stride** $s$ is how far it moves at each step. With a stride of 2 it skips every other position.
# - The **padding** $p$ is the width of a border of zeros put on *every* side of the image. Without it,
#   each convolution shrinks the image, and pixels at the edge are seen by few windows.
#
# Look along one axis, say the height $H$, with a kernel of length $k$. Padded, it is $H + 2p$ long. The
# first window starts at 0, which leaves $H + 2p - k$ pixels of room to move in. Only whole steps count,
# so pixels left over at the far end are dropped. The first position and those steps make
#
# $$
# \text{output size} = \left\lfloor \frac{H + 2p - k}{s} \right\rfloor + 1 ,
# $$
#
# where $\lfloor \cdot \rfloor$ rounds down.
#
# | $H$ | $k$ | $s$ | $p$ | Windows start at | Output size |
# |---|---|---|---|---|---|
# | 7 | 3 | 2 | 0 | 0, 2, 4 | 3 |
# | 8 | 3 | 2 | 0 | 0, 2, 4, and the last pixel is dropped | 3 |
# | 8 | 3 | 2 | 1 | 0, 2, 4, 6 of the padded axis | 4 |
# | 3 | 3 | 1 | 0 | 0 | 1 |
#
# **Write `conv_output_size`.**
#
# - Return an integer: `3`, not `3.0`.
# - Raise `ValueError` if the kernel is longer than the *padded* axis. A kernel that just fits is fine,
#   and so is a stride that leaves pixels over.


# %%
def conv_output_size(size: int, kernel_size: int, stride: int = 1, pad: int = 0) -> int:
    """Count the positions that a window can take along one axis.

    Args:
        size: The length of the axis before padding.
        kernel_size: The length of the window.
        stride: How far the window moves at each step.
        pad: The number of zeros added at each of the two ends.

    Returns:
        The number of positions, as an integer.

    Raises:
        ValueError: If the window is longer than the padded axis.
    """
    # BEGIN SOLUTION
    padded_size = size + 2 * pad
    if kernel_size > padded_size:
        raise ValueError(f"a kernel of {kernel_size} does not fit in {padded_size}")
    return (padded_size - kernel_size) // stride + 1
    # END SOLUTION


# %% [markdown]
# With your function we can see what padding is for. The two grids count the 3×3 windows that see each
# pixel. The chart follows an image through a stack of 3×3 convolutions.

# %%
figures.why_padding()

# %% [markdown] question="im2col" points=10 names=["im2col"]
# ### Patches become rows
#
# A Python loop over every window is slow, while NumPy multiplies matrices very fast. One sum of
# products is a dot product: the patch written out in a line, times the kernel written out in a line.
# So if we copy each patch into a row of a matrix, one matrix product does all the windows at once. For
# the hand example:
#
# $$
# \begin{bmatrix} 1 & 2 & 3 & 5 \\ 2 & 4 & 5 & 4 \end{bmatrix}
# \begin{bmatrix} 6 \\ 1 \\ 4 \\ 4 \end{bmatrix}
# = \begin{bmatrix} 40 \\ 52 \end{bmatrix}
# $$
#
# The function that builds the matrix on the left is traditionally called `im2col`, "image to columns",
# though ours puts the patches in rows. It spends memory to save time: the pixels 2 and 5 lie in both
# windows, and so are stored twice.
#
# In general there are `N` images, and a patch reaches through all `C` channels. With $\tilde{x}$ for the
# padded input,
#
# $$
# \text{col}\big[\,(n, i, j),\ (c, u, v)\,\big] = \tilde{x}[\,n,\ c,\ i \cdot s + u,\ j \cdot s + v\,] .
# $$
#
# A group such as $(n, i, j)$ stands for one index that counts like the digits of a number, with the last
# changing fastest: it is row $(n \cdot OH + i) \cdot OW + j$. NumPy calls this *C order*.
#
# **Write `im2col`.**
#
# - The result has shape `(N * OH * OW, C * filter_h * filter_w)`.
# - Rows are in `(n, oh, ow)` order: all the patches of the first image, left to right and then top to
#   bottom, before any of the second.
# - Columns are in `(c, fh, fw)` order: the first channel's part of the patch, row by row, then the next
#   channel's.
# - Padding is zeros, on both sides of the height and width axes and on no other axis.
# - The window need not be square. Any stride and padding may be asked for, even ones larger than the
#   window. Pixels that the stride leaves over are dropped, as before.
#
# **NumPy you may want.** `np.pad` takes a pair of widths for each axis. `reshape` never reorders
# elements: it reads them in C order and cuts the sequence differently. `transpose` does reorder, by
# moving axes. For `a = np.array([[1, 2, 3], [4, 5, 6]])`, `a.reshape(3, 2)` has rows `1 2`, `3 4`, `5 6`,
# while `a.transpose(1, 0)` has rows `1 4`, `2 5`, `3 6`. So to merge some axes, first transpose them to
# be neighbours, in the order that you want, and then reshape.
#
# **A plan.** Get it right with plain loops first. Then turn the loops inside out: fix one place $(u, v)$
# in the window, and ask which pixels pass under it as the window slides. They form a regular grid, which
# one slice with a step can fetch for all the images and channels together. A 3×3 window then needs nine
# slices, however large the image is.
# You will want that for the question `vectorized`. <!-- needs: vectorized -->


# %%
def im2col(
    input_data: np.ndarray, filter_h: int, filter_w: int, stride: int = 1, pad: int = 0
) -> np.ndarray:
    """Lay out every patch that the window visits as one row of a matrix.

    Args:
        input_data: Images of shape (N, C, H, W). Left unchanged.
        filter_h: The height of the window.
        filter_w: The width of the window.
        stride: How far the window moves at each step, down and across.
        pad: The width of the border of zeros on all four sides of each image.

    Returns:
        A matrix of shape (N * OH * OW, C * filter_h * filter_w), with its rows in
        (n, oh, ow) order and its columns in (c, fh, fw) order.
    """
    # BEGIN SOLUTION
    n, c, h, w = input_data.shape
    out_h = conv_output_size(h, filter_h, stride, pad)
    out_w = conv_output_size(w, filter_w, stride, pad)
    padded = input_data
    if pad > 0:
        padded = np.pad(input_data, ((0, 0), (0, 0), (pad, pad), (pad, pad)))
    patches = np.empty((n, c, filter_h, filter_w, out_h, out_w))
    for i in range(filter_h):
        rows = slice(i, i + stride * out_h, stride)
        for j in range(filter_w):
            columns = slice(j, j + stride * out_w, stride)
            patches[:, :, i, j] = padded[:, :, rows, columns]
    by_position = patches.transpose(0, 4, 5, 1, 2, 3)
    return by_position.reshape(n * out_h * out_w, c * filter_h * filter_w)
    # END SOLUTION


# %% [markdown]
# Here is your `im2col` on one image with two channels. Follow each outlined patch to its row.

# %%
figures.patches_to_rows()

# %% [markdown]
# Was it worth the trouble? This figure times the hand example's method, a Python loop that does one sum
# of products for each window of a one-channel image, against your `im2col` and one matrix product. If
# the two lines stay close together, your `im2col` still loops over the pixels.

# %%
figures.loop_against_im2col()

# %% [markdown]
# ## Part 2. Gradients <!-- needs: col2im or relu or maxpool or flatten or dense or cross_entropy -->
#
# A network learns by making one number smaller: the **loss** $L$, which says how wrong its answers
# are. For each weight $w$, the derivative $\partial L / \partial w$ says how fast the loss rises as $w$
# rises. Move every weight a little way *against* its derivative, and the loss falls. That is **gradient
# descent**. What we need is a cheap way to get all those derivatives.
#
# ### The chain rule
#
# Take the smallest possible network, $y = wx + b$, with the loss $L = (y - 5)^2$. Let $x = 2$, $w = 3$
# and $b = 1$. Going **forward**, $y = 7$ and $L = 4$.
#
# Now go **backward**. The loss changes with $y$ at the rate $\partial L / \partial y = 2(y - 5) = 4$. A
# nudge to $w$ moves $y$ by $x$ times as much, and that moves $L$ by 4 times as much again. Rates
# multiply along a chain:
#
# $$
# \frac{\partial L}{\partial w} = \frac{\partial L}{\partial y} \frac{\partial y}{\partial w} = 4 \cdot 2 = 8,
# \qquad
# \frac{\partial L}{\partial b} = 4 \cdot 1 = 4,
# \qquad
# \frac{\partial L}{\partial x} = 4 \cdot 3 = 12 .
# $$
#
# Take a step of 0.05 times each derivative: $w$ becomes 2.6 and $b$ becomes 0.8. Now $y = 6$, and the loss
# has fallen from 4 to 1.
#
# If a value feeds *several* outputs $y_1, y_2, \dots$, a nudge to it reaches the loss along each of
# those paths, and the effects add:
#
# $$
# \frac{\partial L}{\partial x} = \sum_m \frac{\partial L}{\partial y_m} \frac{\partial y_m}{\partial x} .
# $$
#
# **Multiply along a path, and add over paths.** Every gradient in this notebook comes from that rule.
#
# ### Backpropagation
#
# The step from $x$ to $y$ needed to know just one thing about the loss: the number $\partial L / \partial y$.
# So each layer of a network can be written on its own, as an object with two methods.
#
# | Method | Receives | Returns | Also |
# |---|---|---|---|
# | `forward(x)` | the input | the output | remembers what `backward` will need |
# | `backward(d_output)` | the gradient of the output | the gradient of the input | stores the gradients of its own weights |
#
# The *gradient* of an array $A$, written $dA$ or `d_a`, is the array of the same shape that holds
# $\partial L / \partial A[\dots]$ for each element. One layer's input is the output of the layer before
# it, so what one `backward` returns is just what the next one back needs. One sweep from the loss to
# the image yields every gradient. This is **backpropagation**.
#
# ### The gradient of a matrix product
#
# Layers with weights need this. Let $Y = AB$, so that $Y[r, q] = \sum_m A[r, m]\, B[m, q]$. The element
# $A[r, m]$ feeds all of row $r$ of $Y$, with the factors $B[m, q]$. The element $B[m, q]$ feeds all of
# column $q$, with the factors $A[r, m]$. Adding over those paths,
#
# $$
# dA[r, m] = \sum_q dY[r, q]\, B[m, q],
# \qquad
# dB[m, q] = \sum_r A[r, m]\, dY[r, q] .
# $$
#
# Both sums are matrix products again: $dA = dY\, B^{\top}$ and $dB = A^{\top} dY$.
#
# ### Testing a gradient
#
# You can measure a derivative without calculus. Nudge one number by a small $\varepsilon$, say
# $10^{-3}$, and run the forward pass on either side:
#
# $$
# \frac{\partial L}{\partial w} \approx \frac{L(w + \varepsilon) - L(w - \varepsilon)}{2 \varepsilon} .
# $$
#
# This *finite difference* takes two forward passes for each weight, which is too slow for training but
# ideal for debugging. Test with random numbers: arrays of ones and zeros hide many mistakes.

# %% [markdown] question="col2im" points=6 names=["col2im"]
# ### Rows go back to the image <!-- needs: im2col -->
#
# Your first backward pass is that of `im2col`. All that `im2col` does is copy pixels, some of them
# several times. Each copy is a path with the factor 1, so a pixel's gradient is the **sum** of the
# gradients of its copies. `col2im` takes a matrix laid out like the result of `im2col`, and adds each
# entry to the pixel that it would have been copied from.
#
# With the 2×3 image and 2×2 window of the hand example, the two windows share the middle column:
#
# $$
# \begin{bmatrix} 1 & 2 & 3 & 4 \\ 10 & 20 & 30 & 40 \end{bmatrix}
# \ \longrightarrow \
# \begin{bmatrix} 1 & 2 + 10 & 20 \\ 3 & 4 + 30 & 40 \end{bmatrix}
# = \begin{bmatrix} 1 & 12 & 20 \\ 3 & 34 & 40 \end{bmatrix}
# $$
#
# So `col2im` is not the inverse of `im2col`. It is its *adjoint*, or transpose, which gives you a test:
# for any `x` and `g` of the right shapes, the sum of all the elements of `im2col(x, ...) * g` equals
# that of `x * col2im(g, ...)`.
#
# **Write `col2im`.**
#
# - The result has the shape `input_shape`, which is `(N, C, H, W)` *without* the padding.
# - Where windows overlap, their entries add up. Nothing is averaged.
# - Entries that land on the padding are discarded. Try your code with `pad` at 0, 1 and 2.
# - A pixel that no window covers gets 0.


# %%
def col2im(
    col: np.ndarray,
    input_shape: tuple[int, ...],
    filter_h: int,
    filter_w: int,
    stride: int = 1,
    pad: int = 0,
) -> np.ndarray:
    """Add every entry of a matrix to the pixel that im2col would have copied it from.

    Args:
        col: A matrix of shape (N * OH * OW, C * filter_h * filter_w), laid out as by im2col.
        input_shape: The shape (N, C, H, W) of the images, before padding.
        filter_h: The height of the window.
        filter_w: The width of the window.
        stride: How far the window moves at each step, down and across.
        pad: The width of the border of zeros. Whatever lands on it is discarded.

    Returns:
        An array of shape input_shape. Entries that land on one pixel add up, and a pixel
        that no window covers is 0.
    """
    # BEGIN SOLUTION
    n, c, h, w = input_shape
    out_h = conv_output_size(h, filter_h, stride, pad)
    out_w = conv_output_size(w, filter_w, stride, pad)
    by_position = col.reshape(n, out_h, out_w, c, filter_h, filter_w)
    patches = by_position.transpose(0, 3, 4, 5, 1, 2)
    padded = np.zeros((n, c, h + 2 * pad, w + 2 * pad))
    for i in range(filter_h):
        rows = slice(i, i + stride * out_h, stride)
        for j in range(filter_w):
            columns = slice(j, j + stride * out_w, stride)
            padded[:, :, rows, columns] += patches[:, :, i, j]
    return padded[:, :, pad : pad + h, pad : pad + w]
    # END SOLUTION


# %% [markdown]
# Given a matrix of ones, `col2im` counts the copies of each pixel.

# %%
figures.overlaps()

# %% [markdown]
# ## Part 3. The convolution layer

# %% [markdown] question="conv2d" points=12 names=["Conv2D"]
# ### Convolution, forwards
#
# One kernel finds one feature, so a layer has `F` filters. Each reaches through all `C` input channels,
# adds up everything that it sees, and then adds one number of its own, its **bias**. Each filter makes
# one channel of the output:
#
# $$
# y[n, f, i, j] = b[f] + \sum_{c} \sum_{u} \sum_{v} W[f, c, u, v] \ \tilde{x}[\,n,\ c,\ i \cdot s + u,\ j \cdot s + v\,] .
# $$
#
# Give the hand example a second channel $\begin{bmatrix} 0 & 1 & 0 \\ 2 & 0 & 1 \end{bmatrix}$, for which
# the filter has the weights $\begin{bmatrix} 1 & 2 \\ 3 & -1 \end{bmatrix}$, and a bias of 10. That
# channel contributes 8 on the left and 0 on the right, so the output is
# $[\,40 + 8 + 10,\ 52 + 0 + 10\,] = [\,58,\ 62\,]$. The bias is added once, not once for each channel.
#
# With `im2col`, the triple sum is one matrix product. Keep track of what each axis means:
#
# | Array | Axes |
# |---|---|
# | the patches | `(N·OH·OW, C·FH·FW)` |
# | the filters, one in each column | `(C·FH·FW, F)` |
# | their product | `(N·OH·OW, F)` |
# | the output | `(N, F, OH, OW)` |
#
# In the product the filter axis comes last, and in the output it comes second. A `reshape` alone would
# give the right shape with the numbers in the wrong places.
#
# **Where the weights start.** Filters that start out equal would all look for the same thing, so we draw
# them at random. Their size matters too. With $k \times k$ filters an output is a sum of $C k^2$ products, a number called the
# *fan-in*, and its variance grows in proportion. Weights with a variance of $1 / \text{fan-in}$ would
# cancel that growth. We double it, because ReLU, the usual next layer, zeroes about half of the values. This is
# *He initialisation*:
#
# $$
# \text{standard deviation} = \sqrt{\frac{2}{C \, k^2}} .
# $$
#
# **Write `__init__`, `parameter_count` and `forward`.**
# Leave `backward` for the next question. <!-- needs: conv2d_backward -->
#
# - `weights` has shape `(out_channels, in_channels, kernel_size, kernel_size)`. It is drawn from a normal
#   distribution with mean 0 and the standard deviation above, and `seed` decides it. Look up
#   `np.random.default_rng` and its method `normal`.
# - `bias` has shape `(out_channels,)` and starts at zero.
# - Weights and biases together are the layer's *parameters*. `parameter_count` is a property, read without
#   brackets, that gives their number as an integer.
# - `forward` returns shape `(N, out_channels, OH, OW)`, using the layer's `stride` and `pad`.


# %%
class Conv2D:
    """A bank of square filters, each with one bias, slid over a batch of images.

    Attributes:
        weights: The filters, of shape (out_channels, in_channels, kernel_size, kernel_size).
        bias: One number for each filter, of shape (out_channels,).
        d_weights: The gradient of the loss with respect to weights. Set by backward.  # needs: conv2d_backward
        d_bias: The gradient of the loss with respect to bias. Set by backward.  # needs: conv2d_backward
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        seed: int = 42,
        stride: int = 1,
        pad: int = 0,
    ) -> None:
        """Draw the weights, set the bias to zero, and keep the settings.

        Args:
            in_channels: The number of channels in the input.
            out_channels: The number of filters, and so of channels in the output.
            kernel_size: The height and width of each filter.
            seed: Decides the weights, which are normal with mean 0 and standard deviation
                sqrt(2 / (in_channels * kernel_size * kernel_size)).
            stride: How far a filter moves at each step, down and across.
            pad: The width of the border of zeros on all four sides of each image.
        """
        # BEGIN SOLUTION
        rng = np.random.default_rng(seed)
        fan_in = in_channels * kernel_size * kernel_size
        shape = (out_channels, in_channels, kernel_size, kernel_size)
        self.weights = rng.normal(0.0, np.sqrt(2 / fan_in), size=shape)
        self.bias = np.zeros(out_channels)
        self.stride = stride
        self.pad = pad
        # END SOLUTION

    @property
    def parameter_count(self) -> int:
        """The number of values that training can change: weights and biases together."""
        # BEGIN SOLUTION
        return self.weights.size + self.bias.size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Apply every filter at every position.

        Keeps what backward will need.  # needs: conv2d_backward

        Args:
            x: Images of shape (N, in_channels, H, W). Left unchanged.

        Returns:
            Feature maps of shape (N, out_channels, OH, OW).
        """
        # BEGIN SOLUTION
        n, _, h, w = x.shape
        out_channels, _, k, _ = self.weights.shape
        out_h = conv_output_size(h, k, self.stride, self.pad)
        out_w = conv_output_size(w, k, self.stride, self.pad)
        self._input_shape = x.shape
        self._col = im2col(x, k, k, self.stride, self.pad)
        filters = self.weights.reshape(out_channels, -1)
        responses: np.ndarray = self._col @ filters.T + self.bias
        return responses.reshape(n, out_h, out_w, out_channels).transpose(0, 3, 1, 2)
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:  # needs: conv2d_backward
        """Pass a gradient back through the latest call of forward.

        Sets d_weights and d_bias afresh, summed over the batch. Changes no weight or bias.

        Args:
            d_output: The gradient with respect to the output, (N, out_channels, OH, OW).

        Returns:
            The gradient with respect to the input, (N, in_channels, H, W).
        """
        # BEGIN SOLUTION
        filter_count, _, size, _ = self.weights.shape
        d_responses = d_output.transpose(0, 2, 3, 1).reshape(-1, filter_count)
        self.d_weights = (d_responses.T @ self._col).reshape(self.weights.shape)
        self.d_bias = d_responses.sum(axis=0)
        d_col = d_responses @ self.weights.reshape(filter_count, -1)
        return col2im(d_col, self._input_shape, size, size, self.stride, self.pad)
        # END SOLUTION


# %% [markdown]
# Your layer can now do the hand example.

# %%
figures.hand_example()

# %% [markdown] question="conv2d_backward" points=8 names=["Conv2D"]
# ### Convolution, backwards
#
# `backward` receives $dy$, of shape `(N, F, OH, OW)`. For each thing that went into the forward formula,
# ask which outputs it fed, and with what factor.
#
# **A bias** was added to every output of its filter, in every image, with the factor 1:
#
# $$
# db[f] = \sum_{n, i, j} dy[n, f, i, j] .
# $$
#
# **A weight** fed the same outputs, each time multiplied by the pixel under it:
#
# $$
# dW[f, c, u, v] = \sum_{n, i, j} dy[n, f, i, j] \ \tilde{x}[\,n,\ c,\ i \cdot s + u,\ j \cdot s + v\,] .
# $$
#
# **A pixel** fed every window that covered it, through every filter, multiplied by the weight on top of
# it. So each output sends a copy of its filter, scaled by its own gradient, back to its patch. Starting
# from zeros, for all $n, f, i, j, c, u, v$:
#
# $$
# d\tilde{x}[\,n,\ c,\ i \cdot s + u,\ j \cdot s + v\,] \mathrel{+}= dy[n, f, i, j] \ W[f, c, u, v] .
# $$
#
# In the hand example, suppose that $dy = \begin{bmatrix} 1 & 2 \end{bmatrix}$. Then $db = 1 + 2 = 3$, and
#
# $$
# dW = 1 \begin{bmatrix} 1 & 2 \\ 3 & 5 \end{bmatrix} + 2 \begin{bmatrix} 2 & 4 \\ 5 & 4 \end{bmatrix}
# = \begin{bmatrix} 5 & 10 \\ 13 & 13 \end{bmatrix},
# $$
#
# $$
# dx = 1 \begin{bmatrix} 6 & 1 & 0 \\ 4 & 4 & 0 \end{bmatrix} + 2 \begin{bmatrix} 0 & 6 & 1 \\ 0 & 4 & 4 \end{bmatrix}
# = \begin{bmatrix} 6 & 13 & 2 \\ 4 & 12 & 8 \end{bmatrix} .
# $$
#
# You can write these sums as loops. Or see that `forward` was three steps: `im2col`, a matrix product,
# and a rearrangement of axes. Walk back through them in the opposite order. The gradient of a
# rearrangement is the opposite rearrangement, and Part 2 has the other two.
#
# **Go back to the `Conv2D` cell, write `backward`, and run that cell again.** You may have to make
# `forward` remember more.
#
# - Return the gradient of the input, in the input's shape, without the padding. It must be right for any
#   stride and padding.
# - Set `d_weights` and `d_bias`, in the shapes of `weights` and `bias`. They are **sums** over the batch,
#   not means.
# - Set them afresh on each call: nothing carries over from the call before, even when both calls follow
#   the same `forward`.
# - Do not change `weights` or `bias`. That is the job of training.

# %% [markdown]
# This figure measures each derivative by a finite difference of your `forward`, and plots your
# `backward` against it. Right gradients lie on the diagonal.

# %%
figures.gradient_check()

# %% [markdown] question="vectorized" points=3 names=["Conv2D"]
# ### Fast enough to use
#
# Each turn of a Python loop costs as much as hundreds of multiplications inside NumPy. To *vectorise*
# code is to hand the long loops to NumPy, as operations on whole arrays. A 3×3 kernel has nine offsets,
# and a layer has a few filters, but a 200×200 image has 40,000 pixels: that is the loop to get rid of.
#
# There is nothing new to write if your `Conv2D.forward` is already fast. This is the only question about
# speed.
#
# - On a 98×98 image, `Conv2D.forward` must return the right values in at most **4,802 steps**, which is one
#   for every two pixels. A step is one turn of a Python loop, or one call of a Python function.
# - The steps include those of everything that `forward` calls, such as your `im2col`.
# - Loops over filters, kernel offsets or rows pass. Loops over pixels do not.
# - The steps are counted, not timed, so your computer's speed makes no difference. Time matters only if
#   `forward` takes over 200 times as long as our solution.


# %% [markdown]
# ## Part 4. Standard layers

# %% [markdown] question="relu" points=3 names=["ReLU"]
# ### ReLU
#
# A feature map is positive where the image matches the filter, and negative where it shows the opposite.
# The *rectified linear unit* keeps the matches and silences the rest. It works on each element separately,
# and has no weights:
#
# $$
# y = \max(0, x),
# \qquad
# dx = \begin{cases} dy & \text{where } x > 0 \\ 0 & \text{where } x < 0 . \end{cases}
# $$
#
# Think of a gate. Where the input was positive, the gate was open, and the gradient passes back through
# it, whatever the gradient's own sign. Where the input was negative, a nudge to it changes nothing.
#
# | $x$ | $y$ | $dy$ | $dx$ |
# |---|---|---|---|
# | −2 | 0 | 5 | 0 |
# | 3 | 3 | −4 | −4 |
# | 0.5 | 0.5 | 7 | 7 |
#
# **Write `ReLU`.**
#
# - Both methods work on arrays of any shape, and keep that shape.
# - At exactly $x = 0$ there is no derivative. What `backward` returns there is not graded.


# %%
class ReLU:
    """Keeps positive values and replaces the others by zero."""

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Apply the function to each element, and keep what backward will need.

        Args:
            x: An array of any shape. Left unchanged.

        Returns:
            An array of the same shape.
        """
        # BEGIN SOLUTION
        self._active = x > 0
        rectified: np.ndarray = np.maximum(x, 0)
        return rectified
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Args:
            d_output: The gradient with respect to the output, of the output's shape.

        Returns:
            The gradient with respect to the input, of the same shape.
        """
        # BEGIN SOLUTION
        return np.where(self._active, d_output, 0.0)
        # END SOLUTION


# %% [markdown]
# <!-- needs: conv2d -->
# Here are three filters, chosen by hand, run through your `Conv2D` and then your `ReLU`. Red is positive
# and blue is negative.

# %%
figures.feature_maps()  # needs: conv2d

# %% [markdown] question="maxpool" points=9 names=["MaxPool2D"]
# ### Max pooling
#
# To recognise a bar, it matters more *that* there is an edge than exactly *where*. Pooling cuts each
# feature map into windows of $p \times p$ pixels and keeps one number from each. The map gets smaller,
# and a feature that shifts within its window gives the same result. Max pooling keeps the strongest
# response:
#
# $$
# y[n, c, i, j] = \max_{0 \le u, v < p} x[\,n,\ c,\ i \cdot p + u,\ j \cdot p + v\,] .
# $$
#
# A nudge to the winner of a window moves the output by just as much, and a nudge to any other pixel does
# nothing. So the winner gets the whole of that window's gradient. With $p = 2$:
#
# $$
# x = \left[\begin{array}{cc|cc|c} 1 & \mathbf{6} & 2 & 0 & 9 \\ 3 & 2 & \mathbf{8} & 4 & 9 \\ \hline 7 & 7 & 7 & 7 & 7 \end{array}\right]
# \ \longrightarrow \
# y = \begin{bmatrix} 6 & 8 \end{bmatrix}
# $$
#
# $$
# dy = \begin{bmatrix} 4 & -8 \end{bmatrix}
# \ \longrightarrow \
# dx = \left[\begin{array}{cc|cc|c} 0 & 4 & 0 & 0 & 0 \\ 0 & 0 & -8 & 0 & 0 \\ \hline 0 & 0 & 0 & 0 & 0 \end{array}\right]
# $$
#
# **Write `MaxPool2D`.**
#
# - Windows do not overlap, and there is no padding. Each channel of each image is pooled separately, for
#   any `pool_size`.
# - Rows at the bottom and columns on the right that do not fill a window are dropped. They get a gradient
#   of zero, so that `backward` still returns the shape of the input.
# - When several pixels **tie** for the maximum, together they receive the window's gradient *once*. Give it
#   all to one of them, or share it among them.
#   Ties are common: after ReLU, whole windows are zero. <!-- needs: relu -->
#
# **NumPy you may want.** `reshape` can split one axis into two: an axis of length 6 becomes 3 windows of
# 2 pixels each. `argmax` gives the position of the first maximum.


# %%
class MaxPool2D:
    """Keeps the largest value of each square window. Windows do not overlap."""

    def __init__(self, pool_size: int = 2) -> None:
        """Keep the setting.

        Args:
            pool_size: The height and width of a window, and the step between windows.
        """
        # BEGIN SOLUTION
        self.pool_size = pool_size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Take the maximum of each window, and keep what backward will need.

        Args:
            x: Feature maps of shape (N, C, H, W). Left unchanged.

        Returns:
            An array of shape (N, C, H // pool_size, W // pool_size).
        """
        # BEGIN SOLUTION
        p = self.pool_size
        n, c, h, w = x.shape
        out_h, out_w = h // p, w // p
        covered = x[:, :, : out_h * p, : out_w * p]
        blocks = covered.reshape(n, c, out_h, p, out_w, p).transpose(0, 1, 2, 4, 3, 5)
        windows = blocks.reshape(n, c, out_h, out_w, p * p)
        self._input_shape = x.shape
        self._winners = windows.argmax(axis=-1)
        pooled: np.ndarray = windows.max(axis=-1)
        return pooled
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        On a tie, a window's gradient goes to one of its maxima or is shared among them.

        Args:
            d_output: The gradient with respect to the output, of the output's shape.

        Returns:
            The gradient with respect to the input, (N, C, H, W). Leftover rows and
            columns get zero.
        """
        # BEGIN SOLUTION
        p = self.pool_size
        n, c, out_h, out_w = d_output.shape
        is_winner = np.arange(p * p) == self._winners[..., None]
        d_windows = is_winner * d_output[..., None]
        d_blocks = d_windows.reshape(n, c, out_h, out_w, p, p).transpose(0, 1, 2, 4, 3, 5)
        d_input = np.zeros(self._input_shape)
        d_input[:, :, : out_h * p, : out_w * p] = d_blocks.reshape(n, c, out_h * p, out_w * p)
        return d_input
        # END SOLUTION


# %% [markdown]
# The winners marked here are the pixels to which your `backward` sends a gradient.

# %%
figures.max_pooling()

# %% [markdown] question="avgpool" points=7 names=["AvgPool2D"]
# ### Average pooling <!-- needs: maxpool -->
#
# Average pooling uses the same windows, and keeps the mean. It tells how much of a feature there is in
# the window, where max pooling tells whether it is there at all.
#
# $$
# y[n, c, i, j] = \frac{1}{p^2} \sum_{0 \le u, v < p} x[\,n,\ c,\ i \cdot p + u,\ j \cdot p + v\,] .
# $$
#
# Every pixel of a window enters the output with the same factor, so each gets an equal share of the
# gradient. For the $x$ of the last question, $y = \begin{bmatrix} 3 & 3.5 \end{bmatrix}$, and
#
# $$
# dy = \begin{bmatrix} 4 & -8 \end{bmatrix}
# \ \longrightarrow \
# dx = \left[\begin{array}{cc|cc|c} 1 & 1 & -2 & -2 & 0 \\ 1 & 1 & -2 & -2 & 0 \\ \hline 0 & 0 & 0 & 0 & 0 \end{array}\right]
# $$
#
# **Write `AvgPool2D`.**
#
# - The windows are those of `MaxPool2D`, for any `pool_size`. Leftover rows and columns are dropped, and
#   get a gradient of zero.
# - The mean of integers need not be an integer, as the 3.5 shows.


# %%
class AvgPool2D:
    """Keeps the mean of each square window. Windows do not overlap."""

    def __init__(self, pool_size: int = 2) -> None:
        """Keep the setting.

        Args:
            pool_size: The height and width of a window, and the step between windows.
        """
        # BEGIN SOLUTION
        self.pool_size = pool_size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Take the mean of each window, and keep what backward will need.

        Args:
            x: Feature maps of shape (N, C, H, W). Left unchanged.

        Returns:
            An array of shape (N, C, H // pool_size, W // pool_size).
        """
        # BEGIN SOLUTION
        p = self.pool_size
        n, c, h, w = x.shape
        out_h, out_w = h // p, w // p
        covered = x[:, :, : out_h * p, : out_w * p]
        blocks = covered.reshape(n, c, out_h, p, out_w, p)
        self._input_shape = x.shape
        pooled: np.ndarray = blocks.mean(axis=(3, 5))
        return pooled
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Args:
            d_output: The gradient with respect to the output, of the output's shape.

        Returns:
            The gradient with respect to the input, (N, C, H, W). Leftover rows and
            columns get zero.
        """
        # BEGIN SOLUTION
        p = self.pool_size
        share = d_output / (p * p)
        spread = share.repeat(p, axis=2).repeat(p, axis=3)
        d_input = np.zeros(self._input_shape)
        d_input[:, :, : spread.shape[2], : spread.shape[3]] = spread
        return d_input
        # END SOLUTION


# %%
figures.average_pooling()

# %% [markdown] question="flatten" points=2 names=["Flatten"]
# ### Flatten
#
# The last layer of a network weighs all the evidence about an image at once, and wants it as one row of
# numbers. `Flatten` writes out each image's feature maps in a line. For an image with two 2×2 channels:
#
# $$
# \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}, \begin{bmatrix} 5 & 6 \\ 7 & 8 \end{bmatrix}
# \ \longrightarrow \
# \begin{bmatrix} 1 & 2 & 3 & 4 & 5 & 6 & 7 & 8 \end{bmatrix}
# $$
#
# No value changes, so going backward each gradient just returns to the place that its value came from.
#
# **Write `Flatten`.**
#
# - `forward` turns `(N, C, H, W)` into `(N, C * H * W)`, in C order. The batch axis stays, even when `N` is 1.
# - `backward` restores the shape that the latest `forward` received.


# %%
class Flatten:
    """Turns the feature maps of each image into one row of numbers."""

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Flatten each image in C order, and keep what backward will need.

        Args:
            x: Feature maps of shape (N, C, H, W). Left unchanged.

        Returns:
            A matrix of shape (N, C * H * W).
        """
        # BEGIN SOLUTION
        self._input_shape = x.shape
        return x.reshape(len(x), -1)
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Args:
            d_output: The gradient with respect to the output, (N, C * H * W).

        Returns:
            The gradient with respect to the input, (N, C, H, W).
        """
        # BEGIN SOLUTION
        return d_output.reshape(self._input_shape)
        # END SOLUTION


# %% [markdown] question="dense" points=5 names=["Dense"]
# ### The dense layer
#
# In a *dense*, or *fully connected*, layer each output is a weighted sum of *all* the inputs, plus a bias.
# With $m$ for an input feature and $q$ for an output feature:
#
# $$
# y[n, q] = b[q] + \sum_m x[n, m] \ W[m, q] .
# $$
#
# That is a matrix product with a bias added to each row, so Part 2 gives you the gradients of $x$ and $W$.
# A bias feeds one output in each row of the batch, and so $db[q] = \sum_n dy[n, q]$.
#
# For a batch of one:
#
# $$
# x = \begin{bmatrix} 1 & 2 \end{bmatrix}, \quad
# W = \begin{bmatrix} 1 & 0 & -1 \\ 2 & 1 & 3 \end{bmatrix}, \quad
# b = \begin{bmatrix} 0 & 1 & 1 \end{bmatrix}
# \ \longrightarrow \
# y = \begin{bmatrix} 5 & 3 & 6 \end{bmatrix}
# $$
#
# $$
# dy = \begin{bmatrix} 1 & 0 & 2 \end{bmatrix}
# \ \longrightarrow \
# dW = \begin{bmatrix} 1 & 0 & 2 \\ 2 & 0 & 4 \end{bmatrix}, \quad
# db = \begin{bmatrix} 1 & 0 & 2 \end{bmatrix}, \quad
# dx = \begin{bmatrix} -1 & 8 \end{bmatrix}
# $$
#
# **Write `Dense`.**
#
# - `weights` has shape `(in_features, out_features)`. It is normal with mean 0, and `seed` decides it. Each
#   output is a sum of `in_features` products, its *fan-in*, and the standard deviation is $\sqrt{2 / \text{fan-in}}$.
# - `bias` has shape `(out_features,)` and starts at zero.
# - `parameter_count` is a property: the number of weights and biases, as an integer.
# - `backward` returns the gradient of the input, sets `d_weights` and `d_bias`
#   afresh as sums over the batch, and changes no weight or bias.


# %%
class Dense:
    """Connects every input feature to every output feature.

    Attributes:
        weights: A matrix of shape (in_features, out_features).
        bias: One number for each output, of shape (out_features,).
        d_weights: The gradient of the loss with respect to weights. Set by backward.
        d_bias: The gradient of the loss with respect to bias. Set by backward.
    """

    def __init__(self, in_features: int, out_features: int, seed: int = 42) -> None:
        """Draw the weights and set the bias to zero.

        Args:
            in_features: The length of an input row.
            out_features: The length of an output row.
            seed: Decides the weights, which are normal with mean 0 and standard deviation
                sqrt(2 / in_features).
        """
        # BEGIN SOLUTION
        rng = np.random.default_rng(seed)
        scale = np.sqrt(2 / in_features)
        self.weights = rng.normal(0.0, scale, size=(in_features, out_features))
        self.bias = np.zeros(out_features)
        # END SOLUTION

    @property
    def parameter_count(self) -> int:
        """The number of values that training can change: weights and biases together."""
        # BEGIN SOLUTION
        return self.weights.size + self.bias.size
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Compute the outputs for each row, and keep what backward will need.

        Args:
            x: A matrix of shape (N, in_features). Left unchanged.

        Returns:
            A matrix of shape (N, out_features).
        """
        # BEGIN SOLUTION
        self._input = x
        output: np.ndarray = x @ self.weights + self.bias
        return output
        # END SOLUTION

    def backward(self, d_output: np.ndarray) -> np.ndarray:
        """Pass a gradient back through the latest call of forward.

        Sets d_weights and d_bias afresh, summed over the batch. Changes no weight or bias.

        Args:
            d_output: The gradient with respect to the output, (N, out_features).

        Returns:
            The gradient with respect to the input, (N, in_features).
        """
        # BEGIN SOLUTION
        self.d_weights = self._input.T @ d_output
        self.d_bias = d_output.sum(axis=0)
        d_input: np.ndarray = d_output @ self.weights.T
        return d_input
        # END SOLUTION


# %% [markdown]
# ## Part 5. From scores to a loss
#
# A network ends with one score for each class. These scores are called **logits**, and the highest
# is the network's answer.
#
# <!-- needs: cross_entropy -->
# We cannot learn from the count of right answers, since a nudge to a weight almost never changes it: its
# gradient is zero. We need a loss that improves smoothly as the right class gains on the others.

# %% [markdown] question="softmax" points=3 names=["softmax"]
# ### Softmax
#
# Softmax turns a row of logits $z$ into probabilities. The exponential makes each one positive, and
# dividing by the total makes them add up to 1:
#
# $$
# P[q] = \frac{e^{z[q]}}{\sum_{m} e^{z[m]}} .
# $$
#
# The logits $(0,\ \ln 2,\ \ln 5)$ have the exponentials $(1, 2, 5)$, and so the probabilities
# $(\tfrac18, \tfrac28, \tfrac58)$.
#
# On a computer the formula breaks. $e^{1000}$ overflows to infinity and $e^{-1000}$ rounds to zero, and
# both $\infty / \infty$ and $0 / 0$ are `nan`. The way out is that only *differences* between logits
# matter. Subtract any number $a$ from a whole row, and the factor $e^{-a}$ cancels:
#
# $$
# \frac{e^{z[q] - a}}{\sum_m e^{z[m] - a}} = \frac{e^{-a} \, e^{z[q]}}{e^{-a} \sum_m e^{z[m]}} = P[q] .
# $$
#
# Which $a$ makes sure that no exponential in the row is above 1, and that their sum is at least 1?
#
# **Write `softmax`.**
#
# - `logits` has shape `(N, K)`. Each **row** is turned into probabilities by itself.
# - The result is finite and right for logits of any size, even when one row of a batch is near $1000$ and
#   another near $-1000$.
#
# **NumPy you may want.** With `keepdims=True`, a reduction such as `sum` leaves an axis of length 1 in
# place, so that its result lines up with the rows that it came from.


# %%
def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each row of scores into probabilities.

    Args:
        logits: Scores of any size, of shape (N, K). Left unchanged.

    Returns:
        Finite probabilities of shape (N, K). Each row adds up to 1.
    """
    # BEGIN SOLUTION
    scores = np.asarray(logits, dtype=float)
    shifted = scores - scores.max(axis=1, keepdims=True)
    exponentials = np.exp(shifted)
    probabilities: np.ndarray = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities
    # END SOLUTION


# %% [markdown] question="cross_entropy" points=3 names=["softmax_cross_entropy"]
# ### The cross-entropy loss
#
# Let $t_n$ be the right class of image $n$. The loss for that image is $-\ln P[n, t_n]$. It is 0 when the
# network is certain and right, and it grows without limit as the right class is given less of a chance.
# The loss of a batch is the mean:
#
# $$
# L = -\frac{1}{N} \sum_n \ln P[n, t_n] .
# $$
#
# Backpropagation starts here. For one row, the formula for softmax gives
# $-\ln P[t] = \ln \sum_m e^{z[m]} - z[t]$. The derivative of the first term with respect to $z[q]$ is
# $e^{z[q]} / \sum_m e^{z[m]}$, which is $P[q]$. That of the second is $-1$ for the right class and 0 for
# the others. With the factor from the mean,
#
# $$
# dz[n, q] = \frac{1}{N} \begin{cases} P[n, q] - 1 & \text{if } q = t_n \\ P[n, q] & \text{otherwise.} \end{cases}
# $$
#
# Take a batch of two rows that both have the probabilities $(\tfrac18, \tfrac28, \tfrac58)$, with the
# targets 2 and 0. Their losses are $-\ln \tfrac58 = 0.470$ and $-\ln \tfrac18 = 2.079$, so $L = 1.275$, and
#
# $$
# dz = \frac{1}{2} \cdot \frac{1}{8} \begin{bmatrix} 1 & 2 & -3 \\ -7 & 2 & 5 \end{bmatrix} .
# $$
#
# Only the right class has a negative gradient, so a step against the gradient raises its logit and lowers
# the others.
#
# **Write `softmax_cross_entropy`.**
#
# - Return three things, in this order: `(loss, probabilities, d_logits)`. Take care that working out the
#   gradient does not overwrite the probabilities.
# - `loss` is one number: the **mean** over the batch, with the natural logarithm.
# - `d_logits` includes the factor $1/N$. That is why the layers sum over the batch, and do not divide again.
# - On a hopeless prediction, where the probability of the right class rounds to 0, the loss is still
#   finite: at least 15, and no more than its exact value.
#   You may raise probabilities below $10^{-12}$ to $10^{-12}$ before taking the logarithm. Or you may use the
#   "log-sum-exp" form $\ln \sum_m e^{z[m]} - z[t]$ on shifted logits. Both are right.


# %%
def softmax_cross_entropy(
    logits: np.ndarray, targets: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Measure how wrong a batch of predictions is, and find the gradient of that loss.

    Args:
        logits: Scores of shape (N, K).
        targets: The index of the right class for each row: integers of shape (N,).

    Returns:
        loss: The mean cross-entropy over the batch, with natural logarithms. Always finite.
        probabilities: The softmax of logits, of shape (N, K).
        d_logits: The gradient of that mean loss with respect to logits, of shape (N, K).
    """
    # BEGIN SOLUTION
    n = len(logits)
    probabilities = softmax(logits)
    right_class = (np.arange(n), targets)
    losses = -np.log(np.maximum(probabilities[right_class], 1e-12))
    errors = probabilities.copy()
    errors[right_class] -= 1
    d_logits = errors / n
    return float(losses.mean()), probabilities, d_logits
    # END SOLUTION


# %% [markdown]
# ## Part 6. Data
#
# We make our own pictures. They are small enough to train on in seconds, and we know just what is in them.

# %% [markdown] question="patterns" points=3 names=["pattern_for_class"]
# ### Four patterns
#
# Each class has one clean pattern. Let `c = size // 2`.
#
# | `class_name` | Pixels |
# |---|---|
# | `"vertical"` | 1 in columns `c - 1` and `c` |
# | `"horizontal"` | 1 in rows `c - 1` and `c` |
# | `"diagonal"` | 1 on the main diagonal, from top left to bottom right, and 0.35 on the diagonals just above and just below it |
# | `"dot"` | 1 where those two rows and those two columns cross |
#
# Every other pixel is 0, and the diagonals do not wrap around. At size 4, where `c` is 2:
#
# $$
# \text{vertical} = \begin{bmatrix} 0 & 1 & 1 & 0 \\ 0 & 1 & 1 & 0 \\ 0 & 1 & 1 & 0 \\ 0 & 1 & 1 & 0 \end{bmatrix}
# \qquad
# \text{diagonal} = \begin{bmatrix} 1 & 0.35 & 0 & 0 \\ 0.35 & 1 & 0.35 & 0 \\ 0 & 0.35 & 1 & 0.35 \\ 0 & 0 & 0.35 & 1 \end{bmatrix}
# $$
#
# **Write `pattern_for_class`.**
#
# - Return an array of shape `(size, size)`. The size may be even or odd.
# - Raise `ValueError` for any other name.


# %%
def pattern_for_class(class_name: str, size: int) -> np.ndarray:
    """Draw the clean, centred picture of one class.

    Args:
        class_name: "vertical", "horizontal", "diagonal" or "dot".
        size: The height and width of the picture.

    Returns:
        An array of shape (size, size).

    Raises:
        ValueError: If class_name is anything else.
    """
    # BEGIN SOLUTION
    pattern = np.zeros((size, size))
    centre = size // 2
    band = slice(centre - 1, centre + 1)
    if class_name == "vertical":
        pattern[:, band] = 1.0
    elif class_name == "horizontal":
        pattern[band, :] = 1.0
    elif class_name == "diagonal":
        pattern += np.eye(size) + 0.35 * (np.eye(size, k=1) + np.eye(size, k=-1))
    elif class_name == "dot":
        pattern[band, band] = 1.0
    else:
        raise ValueError(f"there is no pattern called {class_name!r}")
    return pattern
    # END SOLUTION


# %% [markdown] question="dataset" points=7 names=["make_dataset_bundle"]
# ### The dataset
#
# With one picture for each class there would be little to learn, so we make many, all different. To make
# one image:
#
# 1. **Shift** its class's pattern down by one random amount and across by another. Each is drawn
#    independently, for each image, from −2, −1, 0, 1 and 2 with equal chances. What leaves by one edge comes
#    back at the opposite edge, as with `np.roll`: a shift of 2 turns `1 2 3 4 5` into `4 5 1 2 3`.
# 2. **Add noise** to each pixel of each image separately: normal, with mean 0 and standard deviation 0.15.
# 3. **Clip** the result to the range from 0 to 1.
#
# A network can do well on the images that it was trained on just by memorising them. To see whether it has
# learned the *patterns*, we train it on a **training set** and test it on a **validation set** that it has
# never seen.
#
# **Write `make_dataset_bundle`.**
#
# - Return `(x_train, y_train, x_val, y_val, class_names)`. Images have shape `(n, 1, size, size)`. Labels
#   are integers, of shape `(n,)`, and label `i` means `class_names[i]`, whichever names are given and in
#   whatever order. There may be just one name.
# - Make `train_per_class + val_per_class` images of each class. The training set has `train_per_class`
#   times the number of classes, and the validation set has the rest: 180 and 90 with the defaults.
# - No image is in both sets.
# - The training set is shuffled into a random order. Each label stays with its image.
# - You may split each class separately, or shuffle all the images once and cut the list in two. The second
#   way leaves the classes slightly uneven within each set, and that is fine.
# - `seed` decides everything: the same seed gives the same arrays, and another seed gives others.
#
# **NumPy you may want.** A generator from `np.random.default_rng` has `integers` (which leaves out its upper
# limit), `normal` and `permutation`. Make one generator for the whole call, or your images will all get the
# same noise.


# %%
def make_dataset_bundle(
    train_per_class: int = 60,
    val_per_class: int = 30,
    size: int = 8,
    seed: int = 7,
    class_names: tuple[str, ...] = ("vertical", "horizontal", "diagonal"),
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, tuple[str, ...]]:
    """Make shifted, noisy pictures of each class, and split them into two sets.

    Args:
        train_per_class: The size of the training set, divided by the number of classes.
        val_per_class: The size of the validation set, divided by the number of classes.
        size: The height and width of each image.
        seed: Decides every shift, all the noise, and the shuffle.
        class_names: The patterns to use. Label i means class_names[i].

    Returns:
        x_train: Shuffled images with values in [0, 1], of shape (n_train, 1, size, size).
        y_train: Their integer labels, of shape (n_train,).
        x_val: The remaining images, of shape (n_val, 1, size, size).
        y_val: Their integer labels, of shape (n_val,).
        class_names: The names, in the order given.
    """
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    patterns = np.array([pattern_for_class(name, size) for name in class_names])
    labels = np.repeat(np.arange(len(class_names)), train_per_class + val_per_class)
    count = len(labels)
    down = rng.integers(-2, 3, size=(count, 1, 1))
    across = rng.integers(-2, 3, size=(count, 1, 1))
    rows = (np.arange(size)[:, None] - down) % size
    columns = (np.arange(size) - across) % size
    rolled = patterns[labels[:, None, None], rows, columns]
    noisy = rolled + rng.normal(0.0, 0.15, size=rolled.shape)
    images = np.clip(noisy, 0.0, 1.0).reshape(count, 1, size, size)
    order = rng.permutation(count)
    cut = train_per_class * len(class_names)
    train, val = order[:cut], order[cut:]
    return images[train], labels[train], images[val], labels[val], class_names
    # END SOLUTION


# %%
figures.pattern_gallery()

# %% [markdown]
# ## Part 7. The whole network

# %% [markdown] question="tiny_cnn" points=5 names=["TinyCNN"]
# ### The network
#
# Now put your layers in a row. The convolution looks for three small features, ReLU keeps the matches,
# pooling notes roughly where they are, and the dense layer weighs that evidence for each class.
#
# | Attribute | Layer | Output for one 8×8 image |
# |---|---|---|
# | `conv` | `Conv2D`: 1 input channel, 3 filters of 3×3, stride 1, no padding | `(3, 6, 6)` |
# | `relu` | `ReLU` | `(3, 6, 6)` |
# | `pool` | `MaxPool2D`: 2×2 windows | `(3, 3, 3)` |
# | `flatten` | `Flatten` | `(27,)` |
# | `dense` | `Dense`: 27 inputs, `num_classes` outputs | `(num_classes,)` |
#
# **Write `TinyCNN`.**
#
# - Keep the layers in the five attributes of the table. `layers` is a list or tuple of those *same objects*,
#   in that order.
# - `conv` gets the seed `seed`, and `dense` gets `seed + 1`.
# - `forward` calls each layer in turn, so that each stores what its `backward` will need. It returns the
#   logits: the dense layer's scores, one for each class, as they are.
#   It does not apply softmax, because the loss does that. <!-- needs: cross_entropy -->
# - `predict` returns the index of each image's highest logit, as integers. For the logits
#   `[[2, 5, 1], [4, 0, 3]]` that is `[1, 0]`.
# - `evaluate` returns the accuracy as a fraction from 0 to 1. If the labels of those two images are
#   `[1, 2]`, it is 0.5.
# - `parameter_count` is a property: the total over the layers, as an integer, for any `num_classes`.


# %%
class TinyCNN:
    """A classifier for 8 x 8 images with one channel.

    Attributes:
        conv: A Conv2D with three 3 x 3 filters.
        relu: A ReLU.
        pool: A MaxPool2D with 2 x 2 windows.
        flatten: A Flatten.
        dense: A Dense from 27 features to one score for each class.
        layers: Those same five objects, in that order.
    """

    def __init__(self, seed: int = 42, num_classes: int = 3) -> None:
        """Build the layers.

        Args:
            seed: The seed of conv. The seed of dense is seed + 1.
            num_classes: The number of classes to tell apart.
        """
        # BEGIN SOLUTION
        self.conv = Conv2D(1, 3, 3, seed=seed)
        self.relu = ReLU()
        self.pool = MaxPool2D(2)
        self.flatten = Flatten()
        self.dense = Dense(27, num_classes, seed=seed + 1)
        self.layers = (self.conv, self.relu, self.pool, self.flatten, self.dense)
        # END SOLUTION

    @property
    def parameter_count(self) -> int:
        """The number of values that training can change, in all the layers together."""
        # BEGIN SOLUTION
        return self.conv.parameter_count + self.dense.parameter_count
        # END SOLUTION

    def forward(self, x: np.ndarray) -> np.ndarray:
        """Run a batch through the layers.

        Args:
            x: Images of shape (N, 1, 8, 8). Left unchanged.

        Returns:
            Logits, not probabilities, of shape (N, num_classes).
        """
        # BEGIN SOLUTION
        for layer in self.layers:
            x = layer.forward(x)
        return x
        # END SOLUTION

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Choose a class for each image.

        Args:
            x: Images of shape (N, 1, 8, 8).

        Returns:
            The index of each image's highest logit: integers of shape (N,).
        """
        # BEGIN SOLUTION
        classes: np.ndarray = self.forward(x).argmax(axis=1)
        return classes
        # END SOLUTION

    def evaluate(self, x: np.ndarray, y: np.ndarray) -> float:
        """Measure the accuracy on labelled images.

        Args:
            x: Images of shape (N, 1, 8, 8).
            y: Their integer labels, of shape (N,).

        Returns:
            The fraction of the images that are classified rightly, from 0 to 1.
        """
        # BEGIN SOLUTION
        return float(np.mean(self.predict(x) == y))
        # END SOLUTION


# %% [markdown]
# This table follows one image through your network.

# %%
figures.layer_table()

# %% [markdown]
# <!-- needs: dataset -->
# So far the weights are random. With three classes, blind guessing is right a third of the time. An
# untrained network may do better or worse than that by luck, depending on its seed.

# %%
figures.untrained_accuracy()  # needs: dataset

# %% [markdown] question="training" points=4 names=["train_step"]
# ### One step of learning <!-- needs: tiny_cnn, conv2d_backward, dataset -->
#
# Everything is ready. One step of training on a batch of images has four stages:
#
# 1. Run the model forward, to get the logits.
# 2. Find the loss, and the gradient of the logits.
# 3. Pass that gradient back through all the layers, from the last to the first.
# 4. Move each weight and bias $\theta$ against its gradient:
#
# $$
# \theta \leftarrow \theta - \eta \, \frac{\partial L}{\partial \theta} .
# $$
#
# The **learning rate** $\eta$ sets the size of the step. With $\eta = 0.1$, a weight of 0.50 whose gradient
# is −2 becomes 0.70. Too small a rate learns slowly, and too large a rate overshoots. Since each step sees
# only a small random batch of the training set, the method is called *stochastic* gradient descent, or SGD.
#
# **Write `train_step`.**
#
# - Make exactly one step of plain SGD, with no momentum or other extras, at the `learning_rate` given.
# - Change the model that you are given. Update all four arrays: the `weights` and `bias` of both `conv` and
#   `dense`.
# - All the gradients belong to the weights as they were before the step, so finish stage 3 before stage 4.
# - Return the loss from **before** the step.


# %%
def train_step(model: "TinyCNN", x: np.ndarray, y: np.ndarray, learning_rate: float) -> float:
    """Move every weight and bias of the model one step of plain SGD down the gradient.

    Args:
        model: The network to change.
        x: A batch of images, of shape (N, 1, 8, 8).
        y: Their integer labels, of shape (N,).
        learning_rate: The number that each gradient is multiplied by.

    Returns:
        The loss on this batch before the step.
    """
    # BEGIN SOLUTION
    logits = model.forward(x)
    loss, _, gradient = softmax_cross_entropy(logits, y)
    for layer in reversed(model.layers):
        gradient = layer.backward(gradient)
    for trained in (model.conv, model.dense):
        trained.weights = trained.weights - learning_rate * trained.d_weights
        trained.bias = trained.bias - learning_rate * trained.d_bias
    return loss
    # END SOLUTION


# %% [markdown]
# The next cell calls your `train_step` on shuffled batches of 16, with a learning rate of 0.1. One pass
# through the training set is an *epoch*, and it makes 30 of them. That takes about a second, or much
# longer if your layers loop over pixels.
#
# With nearly every seed, the validation accuracy ends at 90% or more. A good accuracy does not prove that your gradients are
# right, though: this task is easy enough to learn with some wrong ones. Trust the checks.

# %%
figures.training_run()

# %% [markdown]
# Nobody told the filters what to look for. Red weights are positive and blue ones negative. Can you see
# which filters now favour a direction?
#
# Nothing in your code is particular to three classes. Here is the same network with `dot` as a fourth. Does
# it take longer to learn? The grid counts the validation images by their true class and by the network's
# answer, so any number off the diagonal is a mistake.

# %%
figures.fourth_class()

# %% [markdown]
# ## Part 8. Looking back

# %% [markdown] question="counting" points=2 names=["conv_output_shape", "conv_parameter_count", "dense_network_parameter_count"]
# ### Counting <!-- needs: conv2d, dense -->
#
# Before you build a network, you should be able to say what shapes it makes and how many parameters it
# has. Weights and biases both count. For example, `Conv2D(2, 4, 3)` has 4 filters, each with
# $2 \cdot 3 \cdot 3$ weights and a bias, which makes 76 parameters. It turns a batch of shape
# `(10, 2, 12, 12)` into one of shape `(10, 4, 10, 10)`.
#
# **Work out these three.**
#
# - `conv_output_shape`: the shape of the output of `Conv2D(3, 8, 5)`, with stride 1 and no padding, for an
#   input of shape `(16, 3, 32, 32)`. Give a tuple of four integers.
# - `conv_parameter_count`: the number of parameters of that layer, as an integer.
# - `dense_network_parameter_count`: the number of parameters, as an integer, of a network with no
#   convolution that takes the 64 pixels of an 8×8 image to 27 features with one dense layer, and
#   those to 3 classes with another.
#
# The public check looks only at the *form* of these answers. It does not tell you whether they are right.

# %%
conv_output_shape = (16, 8, 28, 28)  # SOLUTION
conv_parameter_count = 608  # SOLUTION
dense_network_parameter_count = 1839  # SOLUTION

# %% [markdown] question="why_relu" points=3
# ### Why ReLU? <!-- needs: tiny_cnn -->
#
# ReLU has no parameters, and it throws information away. What does a network lose without it? Answer in
# three to six sentences. Say what a stack of convolution and dense layers can compute with nothing between
# them, and what ReLU adds. Then say whether your argument applies fully to `TinyCNN` with only its ReLU
# removed, and why.

# %% [markdown] model_answer="why_relu"
# Convolution, flattening and dense layers are all linear maps plus a bias, and a chain of such maps is
# again one such map. So without a non-linear step, any number of them can do no more than a single dense
# layer, and can only separate classes by flat boundaries. ReLU is non-linear: it switches each feature on
# or off depending on the input, so that later layers can combine features that are present in ways that no
# single linear map can. `TinyCNN` without ReLU would not collapse completely, because max pooling is itself
# non-linear, and it might still learn this easy task. It would lose the threshold that silences negative
# responses, and with average pooling in place of max pooling it would be exactly a linear classifier.
#
# - (1) Says that convolution and dense layers are linear (affine), so that a stack of them equals a single such layer.
# - (1) Says that ReLU is non-linear, and that this lets the network represent functions or class boundaries that one linear layer cannot.
# - (1) Notes that max pooling is itself non-linear, so that TinyCNN without ReLU is not purely linear.

# %% [markdown] question="parameter_sharing" points=3
# ### Why so few parameters? <!-- needs: tiny_cnn, counting -->
#
# `TinyCNN` and the dense network of the question `counting` both turn 64 pixels into 27 features, and those
# into 3 logits. Compare their parameter counts. Why does the CNN need so many fewer? Answer in three to six
# sentences. Give the two properties of a convolution that save parameters, and say what it is about images
# that makes this saving reasonable.

# %% [markdown] model_answer="parameter_sharing"
# Both networks end in the same dense layer, so the whole difference lies in how they make the 27 features.
# The dense layer gives each feature its own weight for each of the 64 pixels. In a convolution, each output
# looks only at a 3×3 patch, so it needs 9 weights. Those same weights, and one bias, are also used at every
# position, so three filters cost 30 parameters however large the image is, and pooling adds none. This suits
# images, because a feature such as an edge is made of neighbouring pixels, and looks the same wherever it
# appears. What a filter learns in one place therefore works in every other.
#
# - (1) Says that connections are local: each output depends on a small patch, not on every pixel.
# - (1) Says that weights are shared: the same filter is used at every position.
# - (1) Ties this to images: features are made of nearby pixels, or the same feature can appear anywhere.
