import { NativeSelect } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import { GRANT_RESOURCES } from '../../shared/model/allocation.ts';
import { groupNotes, hoursText, unitOf } from '../../shared/model/allocation-words.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { FailureNotice } from '../ui/notice.tsx';

function MemberTable({ cluster, account }: { cluster: string; account: string }): ReactElement {
  const query = useQuery(engineQuery('groupUse', { cluster, account }));
  const failure = failureOf(query);
  if (failure) return <FailureNotice failure={failure} />;
  if (!query.data) return <p className="muted">Asking the scheduler…</p>;
  return (
    <div className="read-only">
      <table className="data-table" aria-label={`Members of ${account}`}>
        <thead>
          <tr>
            <th>Member</th>
            {GRANT_RESOURCES.map((resource) => (
              <th key={resource} className="right sentence">
                {unitOf(resource)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {query.data.members.map(({ user, usedHours }) => (
            <tr key={user}>
              <td>{user}</td>
              {GRANT_RESOURCES.map((resource) => (
                <td key={resource} className="right numeric">
                  {hoursText(usedHours[resource] ?? 0)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="muted members-note">{groupNotes(query.data).join(' ')}</p>
    </div>
  );
}

/** The scheduler is asked only once an account is chosen. */
export function Members({ cluster, accounts }: { cluster: string; accounts: string[] }): ReactElement {
  const [account, setAccount] = useState('');
  return (
    <>
      <div className="standing-bar members-bar">
        <h3>Use by member</h3>
        <NativeSelect
          size="xs"
          aria-label="Use by member of"
          data={[{ value: '', label: 'Choose an account' }, ...accounts]}
          value={account}
          onChange={({ currentTarget }) => setAccount(currentTarget.value)}
        />
      </div>
      {account && <MemberTable cluster={cluster} account={account} />}
    </>
  );
}
