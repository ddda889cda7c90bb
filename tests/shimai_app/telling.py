"""Stories set by hand, so that no test of a reader depends on what clustering makes of the news."""

from datetime import timedelta

from indexer.sqlite.database import transaction
from indexer.sqlite.levels import STORIES
from indexer.sqlite.membership import found, found_series, merge_stories, tell
from indexer.sqlite.state_entries import CLOCK, write_entry
from shimai.events.records import Group
from tests.agents.desk import START, Desk

TALLIES, CITY_TALLIES = Group("tallies", "云南疫情通报"), Group("city-tallies", "昆明疫情通报")


class Told(Desk):
    """Two earthquakes and two lone articles in a story, a routine series, and two fires in no story."""

    def __init__(self, root):
        super().__init__(root)
        self.file_disasters()
        # Filed last and first by id, but the middle one in time.
        [survey, _] = self.file("between", [("大理地震灾损评估完成", "评估组公布大理地震损失。")] * 2, day=10)
        [self.essay] = self.file(None, [("云南为何地震多发", "专家解释大理和普洱的地震成因。")], day=21)
        [self.letter] = self.file(None, [("震区来信 [/x]\x1b[2J", "大理的学生写来一封信。")], day=22)
        [self.reprint] = self.file(None, [("云南为何地震多发", "转载。")], day=23, copy_of=self.essay)
        tallies = [
            self.file(
                f"tally{day}", [(f"云南新增{day}例确诊", f"云南通报新增{day}例确诊病例。")] * 2, day=day
            )[0]
            for day in (39, 40)
        ]
        self.quakes = self.tell(["a1", survey, self.essay, self.letter])
        self.merged = self.tell(["a25"])
        with transaction(self.db):
            merge_stories(self.db, self.merged, self.quakes)
        self.tell(tallies[:1], CITY_TALLIES)
        self.tell(tallies[1:], TALLIES)
        with transaction(self.db):
            merge_stories(self.db, CITY_TALLIES.id, TALLIES.id)
        write_entry(self.db, CLOCK, (START + timedelta(days=40, hours=3)).timestamp())
        self.describe()

    def tell(self, article_ids, series=None):
        """Makes one story of these articles and the events that they are in. Returns its id."""
        query = "SELECT number, event_id FROM articles WHERE id = ?"
        rows = [self.db.execute(query, (article_id,)).fetchone() for article_id in article_ids]
        with transaction(self.db):
            if series:
                found_series(self.db, series)
            story_id = series.id if series else found(self.db, rows[0][0], STORIES)
            tell(self.db, {event_id or number: story_id for number, event_id in rows})
        return story_id
