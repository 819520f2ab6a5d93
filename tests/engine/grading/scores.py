"""Sum up questions' results, given as a sequence or by id."""


def _each(questions):
    return questions.values() if isinstance(questions, dict) else questions


def losses(questions):
    return {question.id for question in _each(questions) if question.earned < question.points}


def total(questions, *forgiven):
    return round(sum(q.points if q.id in forgiven else q.earned for q in _each(questions)), 4)
