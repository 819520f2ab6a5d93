# For staff on macOS and Windows, where there is no sandbox. docs/gradescope.md has the commands.
FROM python:3.12-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

# Without Landlock, file modes are all that keeps students' code from the solutions. A folder that
# is mounted from macOS or Windows ignores its own modes, so mount everything under /private.
RUN mkdir -m 700 /private
COPY . /private/source
RUN pip install --no-cache-dir --constraint /private/source/requirements.lock /private/source \
    && rm -rf /private/source \
    && chmod 700 /usr/local/share/autograder \
    && chmod o-w /tmp /var/tmp

WORKDIR /private/work
ENTRYPOINT ["autograder"]
